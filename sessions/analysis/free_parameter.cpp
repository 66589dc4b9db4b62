#include "sessions/analysis/free_parameter.hpp"

#include <cmath>

namespace panum {

namespace {

// A range that reaches 0 is even near there, and logarithmic far beyond the start.
double knee_of(const FreeParameter& parameter) {
  return std::max(std::abs(parameter.start), (parameter.range.high - parameter.range.low) / 20);
}

double stretched(const FreeParameter& parameter, double value) {
  return parameter.range.low > 0 ? std::log(value) : std::asinh(value / knee_of(parameter));
}

}  // namespace

double FreeParameter::place_of(double value) const {
  const double low = stretched(*this, range.low);
  return (stretched(*this, value) - low) / (stretched(*this, range.high) - low);
}

double FreeParameter::value_at(double place) const {
  const double at = std::lerp(stretched(*this, range.low), stretched(*this, range.high), place);
  return std::clamp(range.low > 0 ? std::exp(at) : knee_of(*this) * std::sinh(at), range.low, range.high);
}

bool FreeParameter::widen_beyond(double place) {
  constexpr double times = 10;
  const Range before = range;
  const double span = range.high - range.low;
  if (place < 0.02) {
    range.low = std::max(allowed.low, range.low > 0 ? range.low / times : range.low - times * span);
  }
  if (place > 0.98) {
    range.high = std::min(allowed.high, range.low > 0 ? range.high * times : range.high + times * span);
  }
  return range.low < before.low || range.high > before.high;
}

FreeParameter free_parameter(const Parameter& parameter, std::optional<double> start) {
  Range range{parameter.min, parameter.max};
  if (parameter.fit_range) range = {parameter.fit_range->first, parameter.fit_range->second};
  FreeParameter free{.name = parameter.name,
                     .range = range,
                     .start = start.value_or(range.low),
                     .allowed = {parameter.min, parameter.max}};
  if (!start) free.start = free.value_at(0.5);
  // Limits such as 1e9 say only that there are none.
  constexpr double most_times = 100;
  const double reach = most_times * (free.start == 0 ? 1 : std::abs(free.start));
  const bool is_size = range.low > 0;
  free.range = {std::min(free.start, std::max(range.low, is_size ? free.start / most_times : -reach)),
                std::max(free.start, std::min(range.high, reach))};
  return free;
}

}  // namespace panum
