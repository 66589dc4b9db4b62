#pragma once

#include "sessions/core/design.hpp"

namespace panum {

/// Fills in the design's `quantity_columns` and `certain_quantities`, given its columns and conditions. It
/// nudges each column and watches the stimulus, so it does not matter how the file works a quantity out.
void find_quantities(const Experiment& experiment, const Trial& first_trial, Design& design);

}  // namespace panum
