#pragma once

#include "models/api/model.hpp"

namespace panum {

inline constexpr double beast_noise_sd = 0.2;

/// Turns to the nearest object by a weighted sum of its two retinas, after Read (2023).
ModelType beast_model();

}  // namespace panum
