// What each model expected of a person: from its likelihood, or from showing it their trials.
#pragma once

#include <set>
#include "sessions/analysis/dataset.hpp"
#include "sessions/analysis/scoring.hpp"

namespace panum {

/// A stored trial as a likelihood takes it.
struct SensedTrial {
  Task task;
  TrueSenses senses;
};
/// One for each of the dataset's usable trials.
std::vector<SensedTrial> read_sensed_trials(const Database& database, const Dataset& person);

/// Nothing if the model has no likelihood for these trials. `facts` are its `scoring_facts`.
std::optional<Predictions> predict_by_likelihood(const Likelihood& likelihood, const Values& facts,
                                                 const Observations& person,
                                                 const std::vector<SensedTrial>& sensed,
                                                 const AnalysisPlan& plan);

/// Gathers one model's showings of a person's trials, and keeps only what scoring needs of each.
class Predictor {
 public:
  /// `model` is any of the model's yoked sessions.
  Predictor(const Observations& person, const AnalysisPlan& plan, Session model, std::size_t showings);

  /// The model's showing of the person's trial number `index`, from 0.
  void add(std::size_t index, const Observation& trial);
  /// Refuses unless every showing was of all the person's trials.
  Predictions finish();

 private:
  const Observations& person_;
  const AnalysisPlan& plan_;
  Session model_;
  std::size_t showings_, matched_ = 0;
  Predictions predictions_;
  /// For each trial, the showings that gave probabilities.
  std::vector<std::size_t> with_probabilities_;
};

/// For each model.
struct YokedModels {
  std::vector<Predictions> predictions;
  std::vector<Dataset> first_showings;
};

struct YokeOptions {
  Seed seed = 1;
  /// Of each trial, to a model that is not exact.
  std::size_t showings = default_showings;
  /// The models, by number, whose first showings are wanted.
  std::set<std::size_t> kept;
};
YokedModels yoke_models(const std::filesystem::path& file, const Dataset& person, const Study& study,
                        const std::vector<Simulant>& models, const YokeOptions& options);

/// Keeps the trials that have something to predict, in `person` and in each of `predictions`.
void keep_scorable(Observations& person, const AnalysisPlan& plan, std::span<Predictions> predictions);

}  // namespace panum
