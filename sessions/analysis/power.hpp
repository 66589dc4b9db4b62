#pragma once

#include "sessions/core/study.hpp"
#include "sessions/report/page.hpp"
#include "stimuli/base/progress.hpp"

namespace panum {

struct PowerRequest {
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
  std::vector<Wins> wins;
  std::vector<Recovery> recovery;

  [[nodiscard]] TextRows win_rows() const;
  [[nodiscard]] TextRows recovery_rows() const;
};

/// Lets each model in turn be the truth, and analyses its data as `fit` and `compare` would a person's.
Power estimate_power(const Study& study, PowerRequest request, const Progress& progress = no_progress);
Page power_page(const Study& study, const PowerRequest& request, const Power& power);

}  // namespace panum
