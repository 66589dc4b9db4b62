#pragma once

#include "models/v1/readout.hpp"
#include "stimuli/base/progress.hpp"
#include "stimuli/base/random.hpp"

namespace panum {

/// Learns read-out weights from dead-leaves textures, for one scale or for all four together.
Readout train_v1(bool multi_scale, Seed seed, const Progress& progress = no_progress);

}  // namespace panum
