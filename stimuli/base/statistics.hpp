// Each needs at least one value.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

namespace panum {

inline double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// Of a sample; 0 for a single value.
inline double standard_deviation(std::span<const double> values) {
  const double centre = mean(values);
  double sum = 0;
  for (const double value : values) sum += (value - centre) * (value - centre);
  return std::sqrt(sum / std::max(1.0, static_cast<double>(values.size()) - 1));
}

inline double quantile(std::vector<double> values, double share) {
  const double at = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(at);
  std::ranges::nth_element(values, below);
  return below + 1 == values.end()
             ? *below
             : std::lerp(*below, *std::min_element(below + 1, values.end()), at - std::floor(at));
}

inline double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

struct Range {
  double low = 0, high = 0;
};

struct Line {
  double intercept = 0, slope = 0;
  [[nodiscard]] double at(double x) const { return intercept + slope * x; }
};

/// Least squares; flat if x does not vary.
inline Line fit_line(std::span<const double> x, std::span<const double> y) {
  const double mean_x = mean(x);
  const double mean_y = mean(y);
  double xx = 0;
  double xy = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    xx += (x[i] - mean_x) * (x[i] - mean_x);
    xy += (x[i] - mean_x) * (y[i] - mean_y);
  }
  const double slope = xx > 0 ? xy / xx : 0;
  return {mean_y - slope * mean_x, slope};
}

}  // namespace panum
