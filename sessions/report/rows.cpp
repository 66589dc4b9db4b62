#include "sessions/report/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace panum {

std::string rounded(double value) {
  if (std::abs(value) < 1e-9) return "0";
  return std::abs(value) >= 100 && std::abs(value) < 1e9 ? fmt::format("{:.0f}", value)
                                                         : fmt::format("{:.3g}", value);
}

std::string rounded(double value, const std::optional<Range>& interval) {
  return interval
             ? fmt::format("{} [{}, {}]", rounded(value), rounded(interval->low), rounded(interval->high))
             : rounded(value);
}

std::string rounded(const Estimate& estimate) { return rounded(estimate.value, estimate.known_interval()); }

std::string aligned(const TextRows& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      text += i + 1 == row.size() ? row[i] : fmt::format("{:{}}  ", row[i], widths[i]);
    }
    text += '\n';
  }
  return text;
}

}  // namespace panum
