// After ECMA-376 part 1, sections 18.8.30 and 18.8.31.
#include "stimuli/base/io/xlsx_formats.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

#include "stimuli/base/text.hpp"

namespace panum {
namespace {

// Less quoted and escaped text, padding, colours, conditions and locales. Elapsed times such as [h] stay.
std::string placeholders_in(std::string_view code) {
  std::string kept;
  for (std::size_t i = 0; i < code.size(); ++i) {
    const char c = code[i];
    if (c == '"' || c == '[') {
      const std::size_t end = std::min(code.find(c == '"' ? '"' : ']', i + 1), code.size());
      const std::string within = lower_case(code.substr(i + 1, end - i - 1));
      if (c == '[' && within.find_first_not_of("hms") == std::string::npos) kept += within;
      i = end;
    } else if (c == '\\' || c == '_' || c == '*') {
      ++i;
    } else {
      kept += c;
    }
  }
  return lower_case(kept);
}

}  // namespace

NumberFormat NumberFormat::built_in(int id) {
  const auto within = [id](int first, int last) { return id >= first && id <= last; };
  const bool is_asian_date = within(27, 36) || within(50, 58) || within(71, 81);
  return {.is_date_or_time = within(14, 22) || within(45, 47) || is_asian_date};
}

NumberFormat NumberFormat::from_code(std::string_view code) {
  const bool only_zeros = code.find_first_not_of('0') == std::string_view::npos;
  return {.is_date_or_time = placeholders_in(code).find_first_of("dmyhs") != std::string::npos,
          .code_width = only_zeros && code.size() <= 20 ? code.size() : 0};
}

std::string date_text(double days, bool from_1904) {
  namespace chrono = std::chrono;
  constexpr double last_day = 2'958'465;  // the end of 9999
  if (days < 0 || days > last_day) return "########";
  const chrono::sys_days epoch = from_1904 ? chrono::year(1904) / 1 / 1 : chrono::year(1899) / 12 / 30;
  const chrono::seconds since(std::llround(days * 86400));
  const chrono::year_month_day date(epoch + chrono::floor<chrono::days>(since));
  const chrono::hh_mm_ss time(since % chrono::days(1));
  const std::string day = fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                                      static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  std::string clock =
      fmt::format("{:02}:{:02}:{:02}", time.hours().count(), time.minutes().count(), time.seconds().count());
  if (days < 1) return clock;
  return days == std::floor(days) ? day : day + " " + clock;
}

}  // namespace panum
