#include "stimuli/base/io/table.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <set>

#include "stimuli/base/text.hpp"

namespace panum {
namespace {

constexpr char no_separator = '\1';
constexpr std::size_t rows_to_judge = 200;

bool is_blank(const Cell& cell) { return cell.text.empty(); }
std::size_t filled(const Row& row) {
  return row.cells.size() - static_cast<std::size_t>(std::ranges::count_if(row.cells, is_blank));
}

bool looks_numeric(const Cell& cell) {
  return cell.number || number_in(cell.text, '.') || number_in(cell.text, ',');
}
bool has_number(const Row& row) { return std::ranges::any_of(row.cells, looks_numeric); }

void tidy(std::vector<Row>& rows) {
  for (Row& row : rows) {
    for (Cell& cell : row.cells) cell.text = trim(replace_all(std::move(cell.text), "\u00a0", " "));
  }
  std::erase_if(rows, [](const Row& row) { return filled(row) == 0; });
  const auto is_comment = [](const Row& row) {
    return row.cells[0].text.starts_with("# ") || (row.cells[0].text.starts_with('#') && filled(row) == 1);
  };
  rows.erase(rows.begin(), std::ranges::find_if_not(rows, is_comment));
}

struct Records {
  std::vector<Row> rows;
  std::size_t cells = 0;
  /// The row in which a quote was opened and never closed.
  std::optional<std::size_t> unclosed_row;
};

// RFC 4180, with spaces allowed round a quoted cell. Stops at the separator or the line's end that follows.
std::optional<std::string> take_cell(std::string_view& text, char separator) {
  std::string cell;
  const std::size_t start = separator == ' ' ? 0 : text.find_first_not_of(' ');
  if (start < text.size() && text[start] == '"') {
    text.remove_prefix(start);
    for (bool first = true; text.starts_with('"'); first = false) {
      const std::size_t close = text.find('"', 1);
      if (close == std::string_view::npos) return std::nullopt;
      cell += text.substr(first ? 1 : 0, first ? close - 1 : close);
      text.remove_prefix(close + 1);
    }
  }
  const auto* end = std::ranges::find_if(text, [&](char c) { return c == separator || c == '\n'; });
  cell.append(text.begin(), end);
  text = {end, text.end()};
  return cell;
}

Records split_records(std::string_view text, char separator, std::size_t most_rows) {
  Records records;
  for (std::size_t number = 1;
       !text.empty() && records.rows.size() < most_rows && records.cells <= Table::max_cells; ++number) {
    Row row{number, {}};
    for (bool more = true; more;) {
      auto cell = take_cell(text, separator);
      if (!cell) return {std::move(records.rows), records.cells, number};
      if (row.cells.size() <= Table::max_columns && (separator != ' ' || !cell->empty())) {
        row.cells.push_back({std::move(*cell), {}});
      }
      more = text.starts_with(separator);
      text.remove_prefix(std::min<std::size_t>(1, text.size()));
    }
    if (filled(row) == 0) continue;
    records.cells += row.cells.size();
    records.rows.push_back(std::move(row));
  }
  tidy(records.rows);
  return records;
}

// Rows above the header are a title: narrower than it, or set apart from it by a blank row.
std::size_t find_header(const std::vector<Row>& rows) {
  const std::size_t judged = std::min(rows.size(), rows_to_judge);
  std::size_t header = 0;
  for (std::size_t i = 1; i + 1 < judged && i <= header + 20; ++i) {
    const std::size_t width = filled(rows[header]);
    if (has_number(rows[i])) {
      if (filled(rows[i]) > 2 || filled(rows[i]) >= filled(rows[judged - 1])) break;
      continue;
    }
    const bool numbers_follow = has_number(rows[i + 1]);
    const bool set_apart = rows[i].number > rows[i - 1].number + 1;
    const bool wider = filled(rows[i]) > width;
    if ((wider && (width == 1 || numbers_follow || set_apart)) ||
        (filled(rows[i]) == width && numbers_follow && (set_apart || width == 1))) {
      header = i;
    }
  }
  return header;
}

// The separator that gives the most rows as wide as their header. The rarer character wins a tie.
char find_separator(std::string_view text) {
  char best = no_separator;
  std::size_t best_score = 0;
  for (const char separator : {'\t', ';', '|', ',', ' '}) {
    const std::vector<Row> rows = split_records(text, separator, rows_to_judge).rows;
    if (rows.empty() || (separator == ' ' && best != no_separator)) continue;
    const auto header = rows.begin() + static_cast<std::ptrdiff_t>(find_header(rows));
    const auto fits = [&](const Row& row) {
      return row.cells.size() == header->cells.size() &&
             (separator != ' ' || std::ranges::all_of(row.cells, [](const Cell& c) {
                return looks_numeric(c) || c.is_missing();
              }));
    };
    const auto fitting = static_cast<std::size_t>(std::count_if(header + 1, rows.end(), fits));
    const std::size_t score = header->cells.size() < 2 ? 0 : fitting + (separator == ' ' ? 0 : 1);
    if (score > best_score) {
      best = separator;
      best_score = score;
    }
  }
  return best;
}

char find_decimal_mark(const Table& table, char separator) {
  struct Seen {
    std::string first;
    bool certain = false;
  };
  std::map<char, Seen> seen;
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    // In a column that is mostly words, "1,2" is a label.
    const auto numbers = std::ranges::count_if(table.rows, [&](const Row& row) {
      return looks_numeric(row.cells[column]) || row.cells[column].is_missing();
    });
    if (2 * numbers < std::ssize(table.rows)) continue;
    for (const Row& row : table.rows) {
      const Cell& cell = row.cells[column];
      const std::size_t mark = cell.text.find_first_of(".,");
      if (mark == std::string::npos || !looks_numeric(cell)) continue;
      Seen& with_mark = seen[cell.text[mark]];
      if (with_mark.first.empty()) {
        with_mark.first = fmt::format("{} is \"{}\"", table.place(row, column), cell.text);
      }
      with_mark.certain = with_mark.certain || !may_be_thousands(cell.text);
    }
  }
  if (seen.size() == 2) {
    refuse("{} but {}; use one decimal mark, and no thousands separator", seen[','].first, seen['.'].first);
  }
  if (seen.empty()) return '.';
  const auto& [mark, evidence] = *seen.begin();
  if (!evidence.certain && (mark == ',' || separator == ';')) {
    refuse(
        "{}, which could be a decimal or thousands; remove any thousands separator, or add a trailing 0 to a "
        "decimal",
        evidence.first);
  }
  return mark;
}

// pandas and R write each row's number in a first column with no name.
bool counts_rows(std::span<const Row> rows, std::size_t column) {
  std::optional<double> last;
  return column == 0 && std::ranges::all_of(rows, [&](const Row& row) {
           const auto number = number_in(row.cells[0].text, '.');
           return number && *number == std::floor(*number) && number > std::exchange(last, number);
         });
}

void note_unnamed_columns(const Row& header, std::span<const Row> rows, Table& table) {
  std::map<std::size_t, const Row*> first_filled;
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      const bool has_name = column < header.cells.size() && !is_blank(header.cells[column]);
      if (!has_name && !is_blank(row.cells[column])) first_filled.emplace(column, &row);
    }
  }
  for (const auto& [column, row] : first_filled) {
    const std::string holding = counts_rows(rows, column) ? "it seems to number the rows"
                                                          : fmt::format("row {} has \"{}\" there",
                                                                        row->number, row->cells[column].text);
    table.notes.push_back(fmt::format("{}: column {} has no name, so it is left out; {}", table.file_name,
                                      column + 1, holding));
  }
}

Table with_header(std::vector<Row> rows, const std::string& file_name, char separator) {
  if (rows.empty()) refuse("{} is empty", file_name);
  const std::size_t at = find_header(rows);
  const Row header = rows[at];
  if (header.cells.size() > Table::max_columns) {
    refuse("{} has over {} columns, which is the limit", file_name, Table::max_columns);
  }
  if (std::ranges::all_of(header.cells,
                          [](const Cell& cell) { return is_blank(cell) || looks_numeric(cell); })) {
    refuse("{}: row {} holds numbers where the column names should be; add a row of names", file_name,
           header.number);
  }
  Table table{.file_name = file_name, .separator = separator, .header_row = header.number};
  note_unnamed_columns(header, std::span(rows).subspan(at + 1), table);
  std::set<std::string> keys;
  for (const Cell& name : header.cells) {
    if (is_blank(name)) continue;
    if (!keys.insert(column_key(name.text)).second) {
      refuse("{}: row {}: two columns are called \"{}\"; rename one", file_name, header.number, name.text);
    }
    table.columns.push_back(name.text);
  }
  if ((rows.size() - at) * table.columns.size() > Table::max_cells) {
    refuse("{} has over {} cells, which is the limit", file_name, Table::max_cells);
  }
  for (std::size_t i = at + 1; i < rows.size(); ++i) {
    Row row{rows[i].number, {}};
    std::vector<Cell> cells = std::move(rows[i].cells);
    // In a text file, a cell beyond the header means that a separator has split a value.
    while (cells.size() > header.cells.size() && (is_blank(cells.back()) || separator == 0)) cells.pop_back();
    if (cells.size() > header.cells.size()) {
      refuse(
          "{}: row {} has {} cells and the header has {}; name every column, and put quotes round any value "
          "that holds a '{}'",
          file_name, row.number, cells.size(), header.cells.size(), separator);
    }
    row.cells.reserve(table.columns.size());
    for (std::size_t column = 0; column < header.cells.size(); ++column) {
      if (!is_blank(header.cells[column])) {
        row.cells.push_back(column < cells.size() ? std::move(cells[column]) : Cell());
      }
    }
    const bool repeats_header = std::ranges::equal(row.cells, table.columns, {}, &Cell::text);
    if (filled(row) > 0 && (!repeats_header || table.columns.size() == 1)) {
      table.rows.push_back(std::move(row));
    }
  }
  if (table.rows.empty()) refuse("{} has column names but no rows", file_name);
  if (separator != 0) table.decimal_mark = find_decimal_mark(table, separator);
  for (Row& row : table.rows) {
    for (Cell& cell : row.cells) {
      if (!cell.number) cell.number = number_in(cell.text, table.decimal_mark);
    }
  }
  return table;
}

}  // namespace

std::optional<double> number_in(const std::string& text, char decimal_mark) {
  if (text.empty() || text.size() > 60 || std::isalpha(static_cast<unsigned char>(text[0])) != 0) {
    return std::nullopt;
  }
  if (text.find(decimal_mark == '.' ? ',' : '.') != std::string::npos) return std::nullopt;
  return parse_number(replace_all(replace_all(text, "−", "-"), ",", "."));
}

bool may_be_thousands(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  const std::size_t mark = text.find_first_of(".,");
  return mark >= 1 && mark <= 3 && text.size() == mark + 4 && text[0] != '0' &&
         text.find_first_of("eE") == std::string_view::npos;
}

void split_line(std::string_view line, char separator, std::vector<std::string>& cells) {
  cells.clear();
  for (bool more = true; more;) {
    const auto cell = take_cell(line, separator);
    if (!cell) refuse("a quote is opened and never closed");
    cells.emplace_back(trim(*cell));
    more = line.starts_with(separator);
    line.remove_prefix(more ? 1 : 0);
  }
}

Value Cell::value() const {
  if (problem != nullptr) return text;
  const bool is_code =
      text.size() > 1 && text[0] == '0' && std::isdigit(static_cast<unsigned char>(text[1])) != 0;
  if (number && !is_code) return *number;
  if (const std::string word = lower_case(text); word == "true" || word == "false") return word == "true";
  return text;
}

bool Cell::is_missing() const {
  if (text.size() > 4) return false;
  const std::string word = lower_case(text);
  return word.empty() || word == "na" || word == "nan" || word == "n/a" || word == "#n/a" || word == "null";
}

std::string column_key(std::string_view name) { return replace_all(lower_case(name), " ", "_"); }

std::optional<std::size_t> Table::find(std::string_view name) const {
  auto found = std::ranges::find(columns, column_key(name), column_key);
  if (found == columns.end()) found = std::ranges::find(columns, folded(name), folded);
  if (found == columns.end()) return std::nullopt;
  return found - columns.begin();
}

std::size_t Table::column(std::string_view name) const {
  if (const auto found = find(name)) return *found;
  refuse("{}: {}", file_name, unknown_name("column", name, columns));
}

double Table::number(const Row& row, std::size_t column) const {
  const Cell& cell = usable(row, column);
  if (!cell.number) refuse("{}: \"{}\" is not a number", place(row, column), cell.text);
  return *cell.number;
}

const Cell& Table::usable(const Row& row, std::size_t column) const {
  const Cell& cell = row.cells[column];
  if (cell.problem != nullptr) refuse("{}: \"{}\" {}", place(row, column), cell.text, cell.problem);
  return cell;
}

std::optional<std::string> Table::summary_row() const {
  const Row& last = rows.back();
  const auto is_label = [](const Cell& cell) {
    return cell.text.size() < 20 && has_word(cell.text, {"total", "totals", "sum", "mean", "average", "avg"});
  };
  const auto label = std::ranges::find_if(last.cells, is_label);
  if (label == last.cells.end() || rows.size() < 3) return std::nullopt;
  const auto at = static_cast<std::size_t>(label - last.cells.begin());
  // The word may as well be a condition's name.
  if (std::ranges::count(rows, label->text, [&](const Row& row) { return row.cells[at].text; }) > 1) {
    return std::nullopt;
  }
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const std::optional<double> value = last.cells[column].number;
    double sum = 0;
    double count = 0;
    bool is_repeated = false;
    for (const Row& row : std::span(rows).first(rows.size() - 1)) {
      sum += row.cells[column].number.value_or(0);
      count += row.cells[column].number ? 1 : 0;
      is_repeated = is_repeated || row.cells[column].number == value;
    }
    const auto is_about = [&](double figure) { return std::abs(*value - figure) <= 0.01 * std::abs(figure); };
    if (!value || count == 0 || is_repeated || !(is_about(sum) || is_about(sum / count))) continue;
    return fmt::format("{}: \"{}\" sums up the rows above it; delete that row", place(last, at), label->text);
  }
  return std::nullopt;
}

std::string Table::place(const Row& row, std::size_t column) const {
  return fmt::format("{}: row {}, column \"{}\"", file_name, row.number, columns[column]);
}

Table read_table(std::string_view bytes, const std::string& file_name) {
  if (bytes.starts_with("PK\3\4")) {
    Sheet sheet = read_xlsx(bytes, file_name);
    tidy(sheet.rows);
    Table table = with_header(std::move(sheet.rows), file_name, 0);
    if (!sheet.unread.empty()) {
      table.notes.push_back(
          fmt::format("{}: only the first sheet is read, and not {}", file_name, join(sheet.unread, ", ")));
    }
    return table;
  }
  if (bytes.starts_with("\xd0\xcf\x11\xe0")) {
    refuse("{} is in the old Excel format; save it as xlsx or CSV", file_name);
  }
  require_utf8(bytes, file_name);
  bytes = without_byte_order_mark(bytes);
  std::string text = replace_all(replace_all(std::string(bytes), "\r\n", "\n"), "\r", "\n");
  const bool stated = text.starts_with("sep=") && text.size() > 5 && text[5] == '\n';  // Excel's convention
  const char separator = stated ? text[4] : find_separator(text);
  if (stated) text.erase(0, 5);
  Records records = split_records(text, separator, Table::max_cells);
  if (records.cells > Table::max_cells) {
    refuse("{} has over {} cells, which is the limit", file_name, Table::max_cells);
  }
  if (records.unclosed_row) {
    refuse("{}: row {}: a quote is opened and never closed", file_name, *records.unclosed_row);
  }
  return with_header(std::move(records.rows), file_name, separator);
}

}  // namespace panum
