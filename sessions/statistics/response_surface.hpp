// A smooth stand-in for a function that is dear to evaluate, from its values at a few points of the unit
// cube.
#pragma once

#include <Eigen/Core>
#include <vector>

namespace panum {

using UnitPoint = std::vector<double>;

/// Enough points for a quadratic: the centre first, then the middle of each face, and corners. A line gets
/// seven.
std::vector<UnitPoint> design_points(std::size_t dimensions);

class ResponseSurface {
 public:
  /// It passes through the values at `points`. If they are noisy, it is the quadratic that comes nearest.
  ResponseSurface(std::vector<UnitPoint> points, bool is_noisy);
  /// The surface at `at` is the sum of the points' values, each times its weight.
  [[nodiscard]] Eigen::VectorXd weights(const UnitPoint& at) const;

 private:
  [[nodiscard]] Eigen::VectorXd terms(const UnitPoint& at) const;

  std::vector<UnitPoint> points_;
  bool is_noisy_;
  Eigen::MatrixXd weights_from_terms_;
};

}  // namespace panum
