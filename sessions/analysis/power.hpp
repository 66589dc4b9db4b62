#pragma once

#include "sessions/analysis/fits.hpp"
#include "sessions/simulate/simulate.hpp"
#include "stimuli/base/progress.hpp"

namespace panum {

struct PowerRequest {
  /// By default those that the experiment names.
  std::vector<std::string> models;
  /// By default a quarter, a half and all of the experiment.
  std::vector<std::size_t> trials;
  /// By default 1, 2, 4 and 8, as far as the observers allow.
  std::vector<std::size_t> participants;
  /// Simulated for each model. Every study is a random draw from these.
  std::size_t observers = 40;
  std::size_t studies = 1000;
  /// How much the observers differ in each parameter that is fitted: the SD of its logarithm.
  double spread = 0.25;
  /// As in a comparison.
  std::vector<std::string> fit;
  std::size_t showings = default_showings;
  Seed seed = 1;
};

struct Power {
  static constexpr double wanted = 0.8;

  struct Size {
    std::size_t trials = 0, participants = 0;
  };
  /// What became of the studies of one size, when one model was the truth.
  struct Studies {
    std::string truth;
    Size size;
    /// Proportions. The verdict named the true model, could not decide, named another, or found none good
    /// enough; and the true model had the highest score.
    Estimate right, undecided, wrong, none, ranked_first;
  };
  struct Recovery {
    std::string truth, condition, parameter;
    std::size_t trials, fits;
    double mean, sd;
    /// Where the fitted parameter is one of the model's own.
    std::optional<double> true_value, coverage;
  };
  /// The labels of the models, in order.
  std::vector<std::string> models;
  std::vector<Studies> studies;
  /// The size with fewest trials in all that is right as often as `wanted`, whichever model is true.
  std::optional<Size> smallest;
  std::vector<Recovery> recovery;
};

/// Lets each model in turn be the truth, and analyses its data as `fit` and `compare` would a person's.
Power estimate_power(const Study& study, PowerRequest request, const Registry& registry,
                     const Progress& progress = no_progress);
Json to_json(const Power& power);

}  // namespace panum
