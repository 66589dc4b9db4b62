#pragma once

#include "sessions/analysis/fold_fits.hpp"
#include "sessions/analysis/replay.hpp"
#include "sessions/statistics/verdict.hpp"

namespace panum {

/// What a model expected of each scored trial, with parameters that were fitted without that trial's fold.
struct HeldOut {
  Eigen::ArrayXd scores;
  /// As in `ModelRun`, with the fitted lapses.
  Eigen::ArrayXXf expectations;
  Eigen::ArrayXf measures;
  std::vector<Trace> traces;
  /// How well each fold's parameters did on its training trials, and last those for all trials.
  std::array<double, ScoredTrials::folds + 1> training_scores{};

  /// On all the trials.
  std::vector<FittedValue> fitted;
  /// Parameters that the data press against an end of the range that was searched.
  std::vector<std::string> held_back;
  /// The settings that were chosen from a list.
  Values chosen;
  bool is_sampled = false;
  /// With the model as it was asked for.
  Session session;

  /// Takes the other's results for each fold in which it did better in training.
  void keep_better(HeldOut other, const ScoredTrials& scored);
};

/// Scores final runs, which together have each trial once, with each fold's decision.
HeldOut score_runs(const ScoredTrials& scored, const Decision& decision, const FoldFits& fits,
                   std::span<ModelRun> runs);

/// A person's scores under these models and the two references.
PersonScores summarise(const ScoredTrials& scored, std::span<const HeldOut> models);

}  // namespace panum
