#pragma once

#include "models/api/model_type.hpp"

namespace panum {

/// Vergence straight from V1 energy cells, with no disparity map, after Gibaldi, Maiello, Bex and Sabatini.
ModelType v1_model();

}  // namespace panum
