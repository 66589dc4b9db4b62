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

}  // namespace panum
