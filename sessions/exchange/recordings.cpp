#include "sessions/exchange/recordings.hpp"

namespace panum {

Microseconds to_us(double time, double us_per_unit) {
  if (std::abs(time * us_per_unit) > 2e18) refuse("{} is not a time", time);
  return std::llround(time * us_per_unit);
}

void read_lines(LineReader& lines, const std::function<void(std::string_view)>& read) {
  while (const auto line = lines.next()) {
    try {
      read(*line);
    } catch (const InputError& error) {
      if (!lines.may_be_cut()) refuse("{}:{}: {}", lines.name(), lines.number(), error.what());
    }
  }
}

}  // namespace panum
