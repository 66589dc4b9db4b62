#pragma once

#include "paradigms/experiment/experiment.hpp"

namespace panum {

/// Migrates an experiment that was stored in format 1: writes in the settings that it had then, so that its
/// sessions go on with the trials that they would have had.
void restore_format_1_settings(Experiment& experiment);

}  // namespace panum
