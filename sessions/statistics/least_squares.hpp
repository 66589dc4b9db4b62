#pragma once

#include <Eigen/Core>
#include <functional>

#include "sessions/statistics/estimate.hpp"

namespace panum {

/// Values that share one prediction.
struct Replicates {
  double count = 0, sum = 0, sum_of_squares = 0;
};

struct LeastSquares {
  /// Why there is no fit; empty if there is one.
  std::string failure;
  std::vector<Estimate> parameters;
  double rms_error = 0;
};

/// `predict` gives one value for each of `data`. A parameter with no start is tried at many sizes. Intervals
/// allow for scatter that differs from point to point (White 1980).
LeastSquares fit_least_squares(const std::vector<Replicates>& data,
                               const std::function<Eigen::VectorXd(const Eigen::VectorXd&)>& predict,
                               const std::vector<std::optional<double>>& starts);

}  // namespace panum
