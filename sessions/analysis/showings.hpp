// What a model's showings of one trial say of the person's response.
#pragma once

#include "sessions/analysis/decision.hpp"

namespace panum {

/// The probability of each of the plan's options that a showing states, or else 1 for the one that it chose.
std::vector<double> probabilities_in(const Response& response, const Values& measures,
                                     const AnalysisPlan& plan);

/// Gathers showings until the likelihood is known well enough: a response that the model seldom gives takes
/// more of them. This is inverse binomial sampling (van Opheusden, Acerbi and Ma 2020), with weights for
/// hits.
class Showings {
 public:
  /// No trial is shown more than this many times `fewest`.
  static constexpr std::size_t most_times = 10;

  Showings(const ScoredTrials& scored, Eigen::Index trial, std::size_t fewest);

  /// The probability of the person's option on this showing, or the model's number on the task's scale.
  void add(double value);
  [[nodiscard]] bool are_enough() const;
  /// A row of `Outputs`, for `Basis::probability` or `Basis::numbers`. The logarithm of a mean is biased, and
  /// these are corrected for that.
  [[nodiscard]] Eigen::ArrayXf outputs() const;

 private:
  [[nodiscard]] double corrected_mean(const Eigen::ArrayXd& weights) const;

  const ScoredTrials& scored_;
  Eigen::Index trial_;
  std::size_t fewest_;
  bool is_discrete_;
  std::vector<double> values_;
  double hits_ = 0;
  /// How near a number must come to count as a hit.
  double reach_ = 0;
};

/// The outputs from a fixed set of answers, such as other people's or a sweep's. One more is imagined for an
/// option, spread evenly, so that a few never predict certainty.
float output_from_count(double hits, double answers, const AnalysisPlan& plan);
Eigen::ArrayXf outputs_from_numbers(const std::vector<double>& numbers, const ScoredTrials& scored,
                                    Eigen::Index trial);

}  // namespace panum
