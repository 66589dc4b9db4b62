#pragma once

#include "stimuli/scene/layer.hpp"

namespace panum {

const std::vector<LayerType>& layer_types();

Layer make_layer(std::string_view type, const Values& values = {});

}  // namespace panum
