#pragma once

#include <cmath>
#include <numbers>

#include "stimuli/base/units.hpp"

namespace panum {

inline double normal_density(double z) { return std::exp(-z * z / 2) / std::sqrt(2 * pi); }
inline double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }
/// For 0 < p < 1.
double normal_quantile(double p);

/// Normal noise on half the vergence angle, truncated to (0, pi/2) as in Scarfe and Hibbard. In radians.
struct AngleNoise {
  double centre, sigma;

  [[nodiscard]] double below() const { return normal_cdf(-centre / sigma); }
  [[nodiscard]] double kept() const { return normal_cdf((pi / 2 - centre) / sigma) - below(); }
  [[nodiscard]] double density(double angle) const {
    return normal_density((angle - centre) / sigma) / (sigma * kept());
  }
  [[nodiscard]] double cdf(double angle) const {
    return (normal_cdf((angle - centre) / sigma) - below()) / kept();
  }
  [[nodiscard]] double quantile(double p) const {
    return centre + sigma * normal_quantile(below() + p * kept());
  }
};

}  // namespace panum
