#pragma once

#include "stimuli/scene/layer.hpp"

namespace panum {

LayerType bar_layer();
LayerType cross_layer();
LayerType dead_leaves_layer();
LayerType disc_layer();
LayerType frame_layer();
LayerType grating_layer();
LayerType image_layer();
LayerType noise_layer();
LayerType nonius_layer();
LayerType random_dots_layer();
LayerType sphere_layer();
LayerType text_layer();

}  // namespace panum
