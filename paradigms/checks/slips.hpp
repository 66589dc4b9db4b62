// Experiments that can be read and run, and that nobody meant. These rules are for new experiments only: one
// that is stored with its data must always open.
#pragma once

#include "paradigms/experiment/experiment.hpp"

namespace panum {

/// Refuses a test that cannot come out as it was meant to, and an unusable cell in a column that is used.
/// Notes a value that may be a slip, or may be a word of its own.
void refuse_slips_in_expressions(Experiment& experiment);

/// Refuses a comparison that rounding error decides, a track that would stick where no answer is right, and a
/// key that the task uses twice.
void refuse_slips_in_trials(const Experiment& experiment);

/// Refuses a `--set` that adds a name where it was meant to change one. Notes one that adds a mere label.
void refuse_slips_in_overrides(Experiment& experiment, const Asset& file,
                               const std::vector<std::string>& overrides);

}  // namespace panum
