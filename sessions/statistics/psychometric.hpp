// Psychometric functions by a grid posterior, with the model and priors of psignifit (Schuett et al. 2016).
#pragma once

#include <optional>
#include <span>
#include <string>

#include "sessions/statistics/estimate.hpp"

namespace panum {

enum class Sigmoid { norm, logistic, weibull };
Sigmoid sigmoid_named(std::string_view name);

/// guess + (1 - guess - lapse) S(x). S is 0.5 at the threshold, and rises from 0.05 to 0.95 over the width.
struct Psychometric {
  Sigmoid sigmoid = Sigmoid::norm;
  /// S is taken over ln x, and the width is in those units. A Weibull always is.
  bool log_x = false;
  double threshold = 0, width = 1, lapse = 0, guess = 0;

  [[nodiscard]] bool in_logs() const { return log_x || sigmoid == Sigmoid::weibull; }
  [[nodiscard]] double chance(double x) const;
};

struct Level {
  double x = 0, successes = 0, trials = 0;
};

struct PsychometricOptions {
  Sigmoid sigmoid = Sigmoid::norm;
  bool log_x = false;
  /// Fitted unless given.
  std::optional<double> guess, lapse;
  /// Lets the chance of success wander between blocks (beta-binomial counts).
  bool overdispersion = true;
  /// The levels were chosen by a staircase or the like. They then crowd round the threshold and run far above
  /// it, and psignifit's priors, which take their range for that of the curve, no longer suit.
  bool is_adaptive = false;
};

struct PsychometricFit {
  /// Why there is no fit; empty if there is one.
  std::string failure;
  std::vector<std::string> warnings;

  /// The posterior's mode.
  Psychometric curve;
  double eta = 0;
  Estimate threshold, width;
  double trials = 0;
  /// Against the saturated binomial model, with the chance of one as large under the fitted curve.
  double deviance = 0, deviance_p = 1;
};

/// Single trials at one x are pooled. More than 64 levels are binned.
PsychometricFit fit_psychometric(std::vector<Level> levels, const PsychometricOptions& options,
                                 Rng rng = Rng(0));

}  // namespace panum
