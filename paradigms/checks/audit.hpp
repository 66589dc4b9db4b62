// Checks that need the pixels themselves.
#pragma once

#include "paradigms/experiment/experiment.hpp"

namespace panum {

struct MonocularAudit {
  std::size_t trials = 0;
  /// From always giving the commonest answer.
  double chance = 0;
  PerEye<double> accuracy{};
  /// Above chance with p < 0.001.
  PerEye<bool> leaks{};
  /// Whether the best cue lay in the direction of motion.
  bool is_in_motion = false;

  [[nodiscard]] std::string describe() const;
};

/// Trains a ridge classifier on one eye's images, in local means and contrasts, and another on their motion,
/// and cross-validates each. A pass means that this classifier found no cue, not that there is none. Nothing
/// if trials have no right answer, or the task is monocular by design.
std::optional<MonocularAudit> audit_monocular_cues(const Experiment& experiment, const Apparatus& apparatus);

/// The largest share of a picture's pixels whose crosstalk cannot be cancelled, in a sample of the trials.
double crosstalk_clipping(const Experiment& experiment, const Apparatus& apparatus);

}  // namespace panum
