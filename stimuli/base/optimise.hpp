#pragma once

#include <functional>
#include <vector>

#include "stimuli/base/statistics.hpp"

namespace panum {

struct Optimum {
  std::vector<double> at;
  double value = 0;
};

/// BOBYQA from `start`. A parameter whose range is one point stays there. The tolerance and the first step
/// are parts of each range.
Optimum maximise(const std::function<double(const std::vector<double>&)>& objective,
                 std::vector<double> start, const std::vector<Range>& ranges, double tolerance = 1e-7,
                 double first_step = 0.02);

/// The 95% interval of one parameter: where the best log likelihood with it held has fallen by 1.92.
Range profile_interval(const std::function<double(const std::vector<double>&)>& log_likelihood,
                       const Optimum& best, const std::vector<Range>& ranges, std::size_t which,
                       double tolerance);

}  // namespace panum
