#pragma once

#include <cmath>
#include <span>

#include "sessions/report/figure.hpp"

namespace panum {

/// A density: values outside `range` still count towards the whole.
inline Series histogram(std::string name, std::size_t colour, std::span<const double> values, Range range,
                        std::size_t bins) {
  Series series{std::move(name), Series::steps, colour, {}};
  const double width = (range.high - range.low) / static_cast<double>(bins);
  for (std::size_t bin = 0; bin < bins; ++bin) {
    series.add(range.low + (static_cast<double>(bin) + 0.5) * width, 0);
  }
  for (const double value : values) {
    const double bin = std::floor((value - range.low) / width);
    if (bin >= 0 && bin < static_cast<double>(bins)) {
      series.data[static_cast<std::size_t>(bin)].y += 1 / (width * static_cast<double>(values.size()));
    }
  }
  return series;
}

}  // namespace panum
