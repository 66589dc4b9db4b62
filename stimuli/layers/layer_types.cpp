#include "stimuli/layers/layer_types.hpp"

#include "stimuli/base/listed.hpp"

namespace panum {

const std::vector<LayerType>& layer_types() {
  static const std::vector<LayerType> types{
      // One line for each, in the order of the reference.
      // clang-format off
      PANUM_LISTED(LayerType, dead_leaves_layer),
      PANUM_LISTED(LayerType, random_dots_layer),
      PANUM_LISTED(LayerType, moving_dots_layer),
      PANUM_LISTED(LayerType, dots_layer),
      PANUM_LISTED(LayerType, grating_layer),
      PANUM_LISTED(LayerType, noise_layer),
      PANUM_LISTED(LayerType, mondrian_layer),
      PANUM_LISTED(LayerType, image_layer),
      PANUM_LISTED(LayerType, surface_layer),
      PANUM_LISTED(LayerType, disc_layer),
      PANUM_LISTED(LayerType, sphere_layer),
      PANUM_LISTED(LayerType, nonius_layer),
      PANUM_LISTED(LayerType, cross_layer),
      PANUM_LISTED(LayerType, bar_layer),
      PANUM_LISTED(LayerType, frame_layer),
      PANUM_LISTED(LayerType, text_layer),
      // clang-format on
  };
  return types;
}

Layer make_layer(std::string_view type, const Values& values) {
  Layer layer(find_named(layer_types(), type, "layer type"));
  layer.values = Parameters(layer.type->parameters, values);
  return layer;
}

}  // namespace panum
