// Which of an experiment's names make a difference.
#pragma once

#include <set>

#include "paradigms/experiment.hpp"

namespace panum {

/// Directly, or by way of draws.
struct Uses {
  explicit Uses(const Experiment& experiment);

  /// By a phase, a layer or the task's settings.
  std::set<std::string> shown;
  std::set<std::string> answer;
};

/// The factors and table columns with more than one value, in the file's order. A factor called `track` only
/// asks for several adaptive tracks of each condition, and is left out.
std::vector<std::string> varying_columns(const Experiment& experiment);

/// Signs that the stimulus does not follow the design.
std::vector<std::string> design_warnings(const Experiment& experiment);

}  // namespace panum
