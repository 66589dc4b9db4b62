// Sensitivity apart from bias, for a choice between two options of which one is right.
#pragma once

#include <functional>

#include "sessions/statistics/psychometric.hpp"

namespace panum {

struct Detection {
  Estimate d_prime;
  /// Above 0 the observer avoids the signal's option.
  Estimate criterion;
};

/// `successes` counts the signal's option, on trials with the signal and without. Half a trial is added to
/// each count (Hautus 1995), so that a perfect score has a finite d'.
Detection detection_of(const Level& with_signal, const Level& without, const Rng& rng);

/// A psychometric function with a criterion. The signal's option has the probability Phi(+-d'/2 - criterion),
/// and d' is a power of the level, or its exponential if some levels are not above 0.
struct BiasedFit {
  /// Where an unbiased observer would be right on three trials in four.
  Estimate threshold;
  Estimate criterion;
  /// Of that observer, from 5% to 95% of the way up; in natural logarithms if the levels were.
  double width = 0;
  double lapse = 0;
  /// The criterion differs from 0, at p < 0.01.
  bool is_biased = false;
  /// The proportion correct at a level, bias and all.
  std::function<double(double)> proportion_correct;
};

/// `successes` counts right answers, on trials with the signal and without. Each needs two levels.
BiasedFit fit_with_criterion(const std::vector<Level>& with_signal, const std::vector<Level>& without,
                             bool in_logs);

}  // namespace panum
