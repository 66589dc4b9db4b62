// A person's trials through a model's exact likelihood.
#pragma once

#include "sessions/analysis/decision.hpp"
#include "sessions/store/queries.hpp"

namespace panum {

/// The stored trials as a likelihood takes them. Those that it could not tell apart are kept once.
class SensedTrials {
 public:
  /// Adds the next of the scored trials.
  void add(const Trial& trial, double ipd_mm);

  /// Nothing if the model has no likelihood for these trials.
  [[nodiscard]] std::optional<Basis> basis(const Likelihood& likelihood, const ScoredTrials& scored) const;
  [[nodiscard]] Outputs outputs(const Likelihood& likelihood, const ScoredTrials& scored,
                                const Places& trials) const;
  /// For each trial, the probability of each option; or the mean of the numbers that it would give.
  [[nodiscard]] Eigen::ArrayXXf expectations(const Likelihood& likelihood, const ScoredTrials& scored,
                                             const Places& trials) const;

 private:
  struct Situation {
    Task task;
    TrueSenses senses;
  };
  [[nodiscard]] const Situation& at(Eigen::Index trial) const {
    return situations_[situation_of_[static_cast<std::size_t>(trial)]];
  }

  std::vector<Situation> situations_;
  std::map<Seed, std::size_t> known_;
  std::vector<std::size_t> situation_of_;
};

}  // namespace panum
