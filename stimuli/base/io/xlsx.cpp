#include <zip.h>

#include <cmath>
#include <cstring>
#include <map>
#include <memory>
#include <pugixml.hpp>

#include "stimuli/base/io/files.hpp"
#include "stimuli/base/io/table.hpp"
#include "stimuli/base/io/xlsx_formats.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

constexpr std::size_t max_part_bytes = 300 * megabyte;

std::string without_prefix(std::string_view name) { return std::string(name.substr(name.find(':') + 1)); }

// Any program may give a namespace any prefix, and pugixml knows only whole names.
struct PrefixRemover : pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& node) override {
    if (std::strchr(node.name(), ':') != nullptr) node.set_name(without_prefix(node.name()).c_str());
    for (pugi::xml_attribute attribute : node.attributes()) {
      const std::string_view name = attribute.name();
      if (name.ends_with(":id")) attribute.set_name("id");
    }
    return true;
  }
};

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
    PrefixRemover remover;
    document.traverse(remover);
    return document;
  }

  // Each one's name, and the name of its part.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> visible_sheets() const {
    const pugi::xml_document book = part("xl/workbook.xml");
    const pugi::xml_document links = part("xl/_rels/workbook.xml.rels");
    std::vector<std::pair<std::string, std::string>> sheets;
    for (const pugi::xml_node sheet : book.child("workbook").child("sheets")) {
      if (std::string_view(sheet.attribute("state").as_string("visible")) != "visible") continue;
      const pugi::xml_node link =
          links.child("Relationships").find_child_by_attribute("Id", sheet.attribute("id").value());
      const std::string target = link.attribute("Target").value();
      sheets.emplace_back(sheet.attribute("name").value(),
                          target.starts_with('/') ? target.substr(1) : "xl/" + target);
    }
    if (sheets.empty()) damaged();
    return sheets;
  }

  // For each cell style.
  [[nodiscard]] std::vector<NumberFormat> number_formats() const {
    const pugi::xml_document document = part("xl/styles.xml");
    const pugi::xml_node styles = document.child("styleSheet");
    std::map<int, NumberFormat> custom;
    for (const pugi::xml_node format : styles.child("numFmts")) {
      custom[format.attribute("numFmtId").as_int()] =
          NumberFormat::from_code(format.attribute("formatCode").value());
    }
    std::vector<NumberFormat> formats;
    for (const pugi::xml_node style : styles.child("cellXfs")) {
      const int id = style.attribute("numFmtId").as_int();
      formats.push_back(custom.contains(id) ? custom.at(id) : NumberFormat::built_in(id));
    }
    return formats;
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

class CellReader {
 public:
  explicit CellReader(const Workbook& book) : book_(book), formats_(book.number_formats()) {
    const pugi::xml_document strings = book.part("xl/sharedStrings.xml");
    for (const pugi::xml_node item : strings.child("sst").children("si")) shared_.push_back(text_of(item));
    const pugi::xml_document document = book.part("xl/workbook.xml");
    const pugi::xml_node root = document.child("workbook");
    from_1904_ = root.child("workbookPr").attribute("date1904").as_bool();
    // Libraries that write formulas store 0 for each, and leave the sums to whichever program opens the file.
    was_calculated_ =
        !root.child("calcPr").empty() && !root.child("calcPr").attribute("fullCalcOnLoad").as_bool();
  }

  [[nodiscard]] Cell read(pugi::xml_node node) const {
    const std::string_view type = node.attribute("t").as_string("n");
    const std::string text = type == "inlineStr" ? text_of(node.child("is")) : node.child_value("v");
    if (type == "n" && !node.child("f").empty() && (text.empty() || (text == "0" && !was_calculated_))) {
      return {
          "#FORMULA", parse_number(text),
          "is a formula that was never calculated; open the file in a spreadsheet, recalculate and save it"};
    }
    if (text.empty()) return {};
    if (type == "e" && text != "#N/A") return {text, std::nullopt, "is a spreadsheet's error"};
    if (type == "b") return {text == "1" ? "true" : "false"};
    if (type == "d") return {text, std::nullopt, is_a_date};
    if (type == "s") {
      const std::size_t index = node.child("v").text().as_ullong();
      if (index >= shared_.size()) book_.damaged();
      return {shared_[index]};
    }
    const std::size_t style = node.attribute("s").as_ullong();
    const std::optional<double> number = parse_number(text);
    if (type != "n" || !number || style >= formats_.size()) return {text};
    const NumberFormat& format = formats_[style];
    if (format.is_date_or_time) return {date_text(*number, from_1904_), number, is_a_date};
    const bool is_whole = text.find_first_not_of("0123456789") == std::string::npos;
    return {is_whole ? fmt::format("{:0>{}}", text, std::max<std::size_t>(1, format.code_width)) : text,
            number};
  }

 private:
  static constexpr const char* is_a_date =
      "is a date or a time; format it as a number or as text, and type it again";

  const Workbook& book_;
  std::vector<NumberFormat> formats_;
  std::vector<std::string> shared_;
  bool from_1904_ = false, was_calculated_ = false;
};

}  // namespace

Sheet read_xlsx(std::string_view bytes, const std::string& file_name) {
  const Workbook book(bytes, file_name);
  const CellReader reader(book);
  const auto sheets = book.visible_sheets();
  const pugi::xml_document sheet = book.part(sheets.front().second);

  std::vector<Row> rows;
  std::size_t cells = 0;
  for (const pugi::xml_node line : sheet.child("worksheet").child("sheetData").children("row")) {
    Row row{line.attribute("r").as_ullong(rows.empty() ? 1 : rows.back().number + 1), {}};
    std::size_t next = 0;
    for (const pugi::xml_node cell : line.children("c")) {
      const std::string_view reference = cell.attribute("r").value();
      const std::size_t column = reference.empty() ? next : column_of(reference);
      next = column + 1;
      Cell content = reader.read(cell);
      if (content.text.empty()) continue;
      require_utf8(content.text, file_name);
      if (column >= Table::max_columns) {
        refuse("{} has over {} columns, which is the limit", file_name, Table::max_columns);
      }
      cells += content.text.size() / 32;  // one long shared string may fill many cells
      row.cells.resize(std::max(row.cells.size(), next));
      row.cells[column] = std::move(content);
    }
    cells += row.cells.size();
    if (cells > Table::max_cells) {
      refuse("{} has over {} cells, which is the limit", file_name, Table::max_cells);
    }
    rows.push_back(std::move(row));
  }
  Sheet first{std::move(rows), {}};
  for (const auto& entry : std::span(sheets).subspan(1)) first.unread.push_back(as_utf8(entry.first));
  return first;
}

}  // namespace panum
