// What a spreadsheet's number formats do to the meaning of a cell.
#pragma once

#include <string>
#include <string_view>

namespace panum {

struct NumberFormat {
  bool is_date_or_time = false;
  /// Whole numbers are shown with leading zeros to this width, as codes such as 007 are.
  std::size_t code_width = 0;

  static NumberFormat built_in(int id);
  static NumberFormat from_code(std::string_view code);
};

/// ISO 8601, from the days since the workbook's epoch.
std::string date_text(double days, bool from_1904);

}  // namespace panum
