// A model's statistics: how probable a response is, and what responses say of its parameters.
#pragma once

#include <functional>
#include "engine/trial/task.hpp"
#include "stimuli/base/statistics.hpp"

namespace panum {

/// What a model's senses would give on one trial if they had no noise.
struct TrueSenses {
  double ipd_mm = 0;
  /// One for each phase that has a point to fixate.
  std::vector<double> fixated_distances_cm;
};

/// The probability of an option, or the density at a number, with the model's lapses. Nothing for a task that
/// has none, which is then simulated. One thread calls it at a time, so it may keep a cache.
using Likelihood = std::function<std::optional<double>(const Task&, const TrueSenses&, const Response&)>;

/// With the rest for one option that was left out, and 0 for more. Refuses numbers that are no probabilities.
std::map<std::string, double> checked_probabilities(std::map<std::string, double> given,
                                                    const std::vector<std::string>& options);

struct FittedValue {
  /// The panel or condition that it belongs to; empty for the whole session.
  std::string condition;
  std::string name;
  double value = 0;
  std::optional<Range> interval;
};

/// The fit that `panum fit` gives for some tasks, in place of a curve.
struct DirectFit {
  struct Trial {
    /// The task's, by name.
    std::map<std::string, double> quantities;
    Response response;
  };
  struct Data {
    std::vector<Trial> trials;
    /// Nothing if the answers are options.
    std::optional<Range> range;
    double ipd_mm = 0;
  };
  struct Result {
    std::vector<FittedValue> values;
    /// Each with its condition.
    std::vector<std::pair<std::string, std::string>> notes;
  };

  std::vector<std::string> tasks;
  Result (*fit)(const Data&) = nullptr;
  /// Whether the fitted values estimate those parameters of a model with these settings.
  bool (*recovers)(const Parameters&) = nullptr;
};

}  // namespace panum
