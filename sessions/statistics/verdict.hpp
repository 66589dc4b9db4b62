// From held-out scores to a conclusion. `compare` and `power` both decide here.
#pragma once

#include <Eigen/Core>
#include <string_view>

#include "sessions/statistics/estimate.hpp"

namespace panum {

/// One person's held-out log likelihoods per trial. There is a column for each model, then one for the blind
/// reference and one for the descriptive.
struct PersonScores {
  /// `scores` has a row for each trial.
  explicit PersonScores(const Eigen::MatrixXd& scores);

  std::size_t trials;
  Eigen::VectorXd mean;
  Eigen::MatrixXd covariance;
  /// For each column, the parameters that were fitted, and the most that sampling could bias its score.
  Eigen::VectorXd fitted, sampling_bias;

  [[nodiscard]] Eigen::Index models() const { return mean.size() - 2; }
  [[nodiscard]] Eigen::Index blind() const { return models(); }
  [[nodiscard]] Eigen::Index descriptive() const { return models() + 1; }
};

using Group = std::span<const PersonScores* const>;
std::vector<const PersonScores*> pointers_to(const std::vector<PersonScores>& people);

/// The mean over people of one column, less another if it is given.
Estimate group_score(Group group, Eigen::Index column, std::optional<Eigen::Index> less = std::nullopt);

struct Verdict {
  enum class Kind { winner, undecided, none };
  enum class Reason { too_little_data, no_better_than_blind, far_from_descriptive };
  static constexpr std::size_t fewest_trials = 20;

  Kind kind = Kind::none;
  /// Only for `none`.
  std::optional<Reason> reason;
  /// The model with the highest score, and those that it does not clearly beat.
  Eigen::Index best = 0;
  std::vector<Eigen::Index> rivals;
  /// How far the best model gets from the blind reference (0) to the descriptive one (1). Nothing unless the
  /// descriptive one is clearly the better.
  std::optional<double> gap_closed;
};

Verdict decide(Group group);

std::string_view name_of(Verdict::Kind kind);
std::string_view name_of(Verdict::Reason reason);

}  // namespace panum
