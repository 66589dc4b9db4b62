// Which of an experiment's names make a difference.
#pragma once

#include <set>

#include "paradigms/experiment/experiment.hpp"

namespace panum {

/// Directly, or by way of draws.
struct Uses {
  /// What reaches the trial only through the draw `ignoring` is left out.
  explicit Uses(const Experiment& experiment, const std::string& ignoring = {});

  /// By a phase, a layer or the task's settings.
  std::set<std::string> shown;
  std::set<std::string> answer;
  /// By the order of the trials, a measure or the analysis.
  std::set<std::string> arranged;

  [[nodiscard]] bool matters(const std::string& name) const {
    return shown.contains(name) || answer.contains(name) || arranged.contains(name);
  }
};

/// The names that a draw is worked out from, directly or by way of others.
std::set<std::string> sources_of(const Experiment& experiment, const std::string& draw);

/// The factors and table columns with more than one value, in the file's order. A factor called `track` only
/// asks for several adaptive tracks of each condition, and is left out.
std::vector<std::string> varying_columns(const Experiment& experiment);

/// Signs that the stimulus does not follow the design.
std::vector<std::string> design_warnings(const Experiment& experiment);

}  // namespace panum
