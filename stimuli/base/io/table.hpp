// One reader for conditions, photometer readings and imports, as people really save them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stimuli/base/io/files.hpp"
#include "stimuli/base/parameters.hpp"

namespace panum {

struct Cell {
  std::string text;  // as written, without the spaces round it
  std::optional<double> number;
  /// Why the cell cannot be used, as when a spreadsheet made a date of it. It matters only where it is used.
  const char* problem = nullptr;

  /// A number, true or false where it reads as one; otherwise text, as is "007".
  [[nodiscard]] Value value() const;
  /// Empty, or a word for no value such as NA or NaN.
  [[nodiscard]] bool is_missing() const;
};

struct Row {
  std::size_t number = 0;  // as a spreadsheet shows it
  std::vector<Cell> cells;
};

struct Table {
  static constexpr std::size_t max_cells = 20'000'000, max_columns = 1000, max_bytes = 200 * megabyte;

  std::string file_name;
  std::vector<std::string> columns;
  std::vector<Row> rows;
  /// What was left out, for the user to be told.
  std::vector<std::string> notes;
  /// How a text file was read.
  char separator = 0, decimal_mark = '.';
  std::size_t header_row = 0;

  /// Letter case is ignored, and a space matches an underscore.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
  [[nodiscard]] std::size_t column(std::string_view name) const;
  /// Refuses any other cell, with its row and column.
  [[nodiscard]] double number(const Row& row, std::size_t column) const;
  /// Refuses a cell that has a problem.
  [[nodiscard]] const Cell& usable(const Row& row, std::size_t column) const;
  /// A complaint, if the last row is a spreadsheet's total or mean of those above it.
  [[nodiscard]] std::optional<std::string> summary_row() const;
  [[nodiscard]] std::string place(const Row& row, std::size_t column) const;
};

/// The form in which column names are compared.
std::string column_key(std::string_view name);

/// CSV, TSV, columns of numbers between spaces, or the first sheet of an xlsx file. The separator and the
/// decimal mark are settled once for the file; if they could be read two ways it is refused.
Table read_table(std::string_view bytes, const std::string& file_name);

/// For files too long to hold: one line's cells, and a cell's number, as `read_table` would find them.
void split_line(std::string_view line, char separator, std::vector<std::string>& cells);
std::optional<double> number_in(const std::string& text, char decimal_mark);
/// As "1,234" and "12.500" may be.
bool may_be_thousands(std::string_view text);

struct Sheet {
  std::vector<Row> rows;
  /// The workbook's other visible sheets.
  std::vector<std::string> unread;
};

/// The first visible sheet's rows. A date, or a code with leading zeros, has the text that Excel shows and
/// the number that the file holds.
Sheet read_xlsx(std::string_view bytes, const std::string& file_name);

}  // namespace panum
