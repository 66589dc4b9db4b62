#pragma once

#include "models/api/model_type.hpp"

namespace panum {

std::vector<ModelType> built_in_models();

}  // namespace panum
