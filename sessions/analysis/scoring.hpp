// How well predictions explain one person's trials.
#pragma once

#include <map>

#include "sessions/analysis/observations.hpp"

namespace panum {

/// What a model expects on one trial. Give what is known exactly, or else what it did on repeats.
struct Prediction {
  /// Of each option.
  std::map<std::string, double> probabilities;
  /// At the person's own number.
  std::optional<double> density;
  std::vector<std::string> responses;
  std::vector<double> numbers;
  /// The lapses that `probabilities` or `density` include. Scoring takes them out before it fits its own.
  double lapse_rate = 0;
  /// The user chose the model's lapse rate, so scoring fits none.
  bool lapse_is_fixed = false;
};

/// One for each of the person's trials.
using Predictions = std::vector<Prediction>;

/// Whether the ranking rests on options chosen, as against numbers given or measured.
bool is_discrete(const AnalysisPlan& plan);
/// The number that a model must predict on this trial, when it is not discrete.
std::optional<double> scored_number(const AnalysisPlan& plan, const Observation& trial);

struct HeldOut {
  /// Natural logarithms, one for each trial, from parameters chosen without that trial's fold.
  std::vector<double> log_likelihoods;
  /// The candidate that does best on all the trials together.
  std::size_t best_candidate = 0;
};

/// Five folds of whole blocks, or of whole tracks after an adaptive procedure. Within the folds it chooses
/// among the candidates, and fits a lapse rate and, for numbers with no exact likelihood, a report noise.
HeldOut held_out(const Observations& person, const AnalysisPlan& plan,
                 std::span<const Predictions> candidates);

/// For an observer who guesses evenly among the options, or over the range.
std::vector<double> chance_log_likelihoods(const Observations& person, const AnalysisPlan& plan);

/// Signed kappa on errors, or on responses where none is right. Chance agreement is taken within each
/// condition, because easy and hard conditions alone make independent observers agree. Nothing unless both
/// observers vary within some condition.
std::optional<Estimate> error_consistency(const Observations& person, const AnalysisPlan& plan,
                                          const Predictions& other, Rng rng);

/// Trials that have the same condition, varied levels and right answer.
std::string stratum_of(const Observation& trial, const AnalysisPlan& plan);

}  // namespace panum
