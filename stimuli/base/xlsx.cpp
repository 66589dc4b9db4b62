#include <zip.h>

#include <map>
#include <memory>
#include <pugixml.hpp>

#include "stimuli/base/files.hpp"
#include "stimuli/base/table.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

constexpr std::size_t max_part_bytes = 300 * megabyte;

class Workbook {
 public:
  Workbook(std::string_view bytes, std::string file_name) : file_name_(std::move(file_name)) {
    zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
    archive_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
    if (!archive_) {
      zip_source_free(source);
      damaged();
    }
  }

  // Empty if there is no such part.
  [[nodiscard]] pugi::xml_document part(const std::string& name) const {
    pugi::xml_document document;
    zip_stat_t about;
    if (zip_stat(archive_.get(), name.c_str(), 0, &about) != 0) return document;
    if (about.size > max_part_bytes) {
      refuse("{} unpacks to over {} MB, which is the limit", file_name_, max_part_bytes / megabyte);
    }
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen(archive_.get(), name.c_str(), 0),
                                                                 zip_fclose);
    std::string xml(about.size, '\0');
    if (!file || zip_fread(file.get(), xml.data(), xml.size()) != std::ssize(xml) ||
        !document.load_buffer(xml.data(), xml.size(), pugi::parse_default | pugi::parse_ws_pcdata_single)) {
      damaged();
    }
    return document;
  }

  [[nodiscard]] pugi::xml_document first_sheet() const {
    const pugi::xml_document book = part("xl/workbook.xml");
    const pugi::xml_document links = part("xl/_rels/workbook.xml.rels");
    for (const pugi::xml_node sheet : book.child("workbook").child("sheets")) {
      if (std::string_view(sheet.attribute("state").as_string("visible")) != "visible") continue;
      const std::string target = links.child("Relationships")
                                     .find_child_by_attribute("Id", sheet.attribute("r:id").value())
                                     .attribute("Target")
                                     .value();
      return part(target.starts_with('/') ? target.substr(1) : "xl/" + target);
    }
    damaged();
  }

  // For each cell style, whether it shows a date or a time.
  [[nodiscard]] std::vector<bool> date_styles() const {
    const pugi::xml_document document = part("xl/styles.xml");
    const pugi::xml_node styles = document.child("styleSheet");
    std::map<int, bool> custom;
    for (const pugi::xml_node format : styles.child("numFmts")) {
      const std::string code = lower_case(format.attribute("formatCode").value());
      custom[format.attribute("numFmtId").as_int()] =
          code.find_first_of("0#@?") == std::string::npos && code.find_first_of("dmyhs") != std::string::npos;
    }
    std::vector<bool> dates;
    for (const pugi::xml_node style : styles.child("cellXfs")) {
      const int id = style.attribute("numFmtId").as_int();
      dates.push_back((id >= 14 && id <= 22) || (id >= 45 && id <= 47) || custom[id]);
    }
    return dates;
  }

  [[noreturn]] void damaged() const {
    refuse("{} is not a readable xlsx file; save it again as xlsx or CSV", file_name_);
  }

 private:
  std::string file_name_;
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive_{nullptr, zip_discard};
};

std::string text_of(pugi::xml_node rich_text) {
  std::string text = rich_text.child_value("t");
  for (const pugi::xml_node run : rich_text.children("r")) text += run.child_value("t");
  return text;
}

// "C7" is column 2.
std::size_t column_of(std::string_view reference) {
  std::size_t column = 0;
  for (const char c : reference.substr(0, 3)) {
    if (c >= 'A' && c <= 'Z') column = 26 * column + static_cast<std::size_t>(c - 'A' + 1);
  }
  return column - 1;
}

}  // namespace

std::vector<Row> read_xlsx(std::string_view bytes, const std::string& file_name) {
  const Workbook book(bytes, file_name);
  std::vector<std::string> shared;
  const pugi::xml_document strings = book.part("xl/sharedStrings.xml");
  for (const pugi::xml_node item : strings.child("sst").children("si")) shared.push_back(text_of(item));
  const std::vector<bool> dates = book.date_styles();
  const pugi::xml_document sheet = book.first_sheet();

  std::vector<Row> rows;
  std::size_t cells = 0;
  for (const pugi::xml_node line : sheet.child("worksheet").child("sheetData").children("row")) {
    Row row{line.attribute("r").as_ullong(rows.empty() ? 1 : rows.back().number + 1), {}};
    std::size_t next = 0;
    for (const pugi::xml_node cell : line.children("c")) {
      const std::string_view reference = cell.attribute("r").value();
      const std::size_t column = reference.empty() ? next : column_of(reference);
      next = column + 1;
      const std::string_view type = cell.attribute("t").as_string("n");
      std::string text = type == "inlineStr" ? text_of(cell.child("is")) : cell.child_value("v");
      if (text.empty() && type == "n" && !cell.child("f").empty()) {
        refuse("{}: cell {} is a formula with no saved value; open the file and save it again", file_name,
               reference);
      }
      if (text.empty()) continue;
      const std::size_t style = cell.attribute("s").as_ullong();
      if (type == "d" || (type == "n" && style < dates.size() && dates[style])) {
        refuse("{}: cell {} is a date or a time; format it as a number or as text, and type it again",
               file_name, reference);
      }
      if (type == "e" && text != "#N/A") refuse("{}: cell {} holds the error {}", file_name, reference, text);
      if (type == "b") text = text == "1" ? "true" : "false";
      if (type == "s") {
        const std::size_t index = cell.child("v").text().as_ullong();
        if (index >= shared.size()) book.damaged();
        text = shared[index];
      }
      require_utf8(text, file_name);
      if (column >= Table::max_columns) {
        refuse("{} has over {} columns, which is the limit", file_name, Table::max_columns);
      }
      cells += text.size() / 32;  // one long shared string may fill many cells
      row.cells.resize(std::max(row.cells.size(), next));
      row.cells[column].text = std::move(text);
    }
    cells += row.cells.size();
    if (cells > Table::max_cells) {
      refuse("{} has over {} cells, which is the limit", file_name, Table::max_cells);
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace panum
