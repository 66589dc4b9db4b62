#pragma once

#include "sessions/analysis/fits.hpp"
#include "sessions/core/study.hpp"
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
  Seed seed = 1;
};

struct Power {
  struct Wins {
    std::string truth;
    std::size_t trials, participants;
    /// Its interval is from resampling the simulated observers.
    Estimate share;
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
  std::vector<Wins> wins;
  std::vector<Recovery> recovery;
};

/// Lets each model in turn be the truth, and analyses its data as `fit` and `compare` would a person's.
Power estimate_power(const Study& study, PowerRequest request, const Registry& registry,
                     const Progress& progress = no_progress);
Json to_json(const Power& power);

}  // namespace panum
