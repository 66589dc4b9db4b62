// From yoked simulations to what each model expected of a person.
#pragma once

#include <set>

#include "sessions/analysis/dataset.hpp"
#include "sessions/analysis/scoring.hpp"

namespace panum {

/// Gathers one model's showings of a person's trials, and keeps only what scoring needs of each.
class Predictor {
 public:
  /// `model` is any of the model's yoked sessions.
  Predictor(const Observations& person, const AnalysisPlan& plan, Session model, std::size_t showings);

  /// The model's turn at the person's trial number `index`, from 0.
  void add(std::size_t index, const Observation& trial);
  /// Refuses unless every showing was of all the person's trials.
  Predictions finish();

 private:
  const Observations& person_;
  const AnalysisPlan& plan_;
  Session model_;
  std::size_t showings_, matched_ = 0;
  Predictions predictions_;  // empty if the model has a likelihood
};

/// For each model.
struct Replayed {
  std::vector<Predictions> predictions;
  std::vector<Dataset> first_showings;
};
/// Replays one stored session through every model. Only the first showings of the models labelled in `kept`
/// hold any trials.
Replayed replay(const std::filesystem::path& file, const Dataset& person, const Study& study,
                const std::vector<Simulant>& models, SimulationOptions options,
                const std::set<std::string>& kept = {});

/// Keeps the trials that have something to predict, in `person` and in each of `predictions`.
void keep_scorable(Observations& person, const AnalysisPlan& plan, std::span<Predictions> predictions);

}  // namespace panum
