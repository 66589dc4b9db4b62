#pragma once

#include "models/api/model_type.hpp"

namespace panum {

inline constexpr double beast_noise_sd = 0.2;
/// It is trained on first use, and cached.
inline constexpr std::string_view default_beast_weights = "(the default beast)";

/// Turns to the nearest object by a weighted sum of its two retinas, after Read (2023).
ModelType beast_model();

}  // namespace panum
