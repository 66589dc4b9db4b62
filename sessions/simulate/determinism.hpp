#pragma once

#include "sessions/simulate/simulant.hpp"

namespace panum {

/// Shows a trial twice, with other random numbers, to a model that claims to be deterministic, and refuses it
/// if that shows. Built-in models have tests of their own.
void require_deterministic(const Simulant& model, const ScheduledTrial& scheduled, const Study& study);

}  // namespace panum
