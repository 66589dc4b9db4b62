#include "sessions/statistics/response_surface.hpp"

#include <Eigen/QR>

#include "stimuli/base/random.hpp"
#include "stimuli/base/units.hpp"

namespace panum {

std::vector<UnitPoint> design_points(std::size_t dimensions) {
  if (dimensions == 1) return {{0.5}, {0}, {1}, {1.0 / 6}, {2.0 / 6}, {4.0 / 6}, {5.0 / 6}};
  const UnitPoint centre(dimensions, 0.5);
  std::vector<UnitPoint> points{centre};
  for (std::size_t axis = 0; axis < dimensions; ++axis) {
    for (const double end : {0, 1}) points.emplace_back(centre)[axis] = end;
  }
  // Beyond four dimensions there are far more corners than a quadratic has terms.
  const bool takes_all = dimensions <= 4;
  const std::size_t corners = takes_all ? std::size_t{1} << dimensions : dimensions * dimensions;
  Rng rng(0, "corners");
  for (std::size_t corner = 0; corner < corners; ++corner) {
    UnitPoint& point = points.emplace_back();
    for (std::size_t axis = 0; axis < dimensions; ++axis) {
      const bool is_high = takes_all ? (corner >> axis) % 2 == 1 : rng.chance(0.5);
      point.push_back(is_high ? 1 : 0);
    }
  }
  return points;
}

// Cubic radial basis functions beside a polynomial, as in Regis and Shoemaker (2007).
ResponseSurface::ResponseSurface(std::vector<UnitPoint> points, bool is_noisy)
    : points_(std::move(points)), is_noisy_(is_noisy) {
  const Eigen::Index count = std::ssize(points_);
  const Eigen::Index size = terms(points_.front()).size();
  Eigen::MatrixXd system = Eigen::MatrixXd::Zero(size, is_noisy_ ? count : size);
  for (Eigen::Index i = 0; i < count; ++i) system.col(i) = terms(points_[static_cast<std::size_t>(i)]);
  if (!is_noisy_) {
    system.topRightCorner(count, size - count) = system.bottomLeftCorner(size - count, count).transpose();
  }
  weights_from_terms_ = system.completeOrthogonalDecomposition().pseudoInverse().topRows(count);
}

Eigen::VectorXd ResponseSurface::terms(const UnitPoint& at) const {
  std::vector<double> all;
  for (std::size_t point = 0; point < points_.size() && !is_noisy_; ++point) {
    double squares = 0;
    for (std::size_t axis = 0; axis < at.size(); ++axis) squares += square(at[axis] - points_[point][axis]);
    all.push_back(squares * std::sqrt(squares));
  }
  all.push_back(1);
  for (std::size_t axis = 0; axis < at.size(); ++axis) {
    all.push_back(at[axis]);
    for (std::size_t other = 0; other <= axis; ++other) all.push_back(at[axis] * at[other]);
  }
  return Eigen::Map<Eigen::VectorXd>(all.data(), std::ssize(all));
}

Eigen::VectorXd ResponseSurface::weights(const UnitPoint& at) const {
  return weights_from_terms_ * terms(at);
}

}  // namespace panum
