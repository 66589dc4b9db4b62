#include "stimuli/layer.hpp"

#include "stimuli/layers/layers.hpp"

namespace panum {

const std::vector<LayerType>& layer_types() {
  static const std::vector<LayerType> types{
      dead_leaves_layer(), random_dots_layer(), grating_layer(), noise_layer(), image_layer(), disc_layer(),
      sphere_layer(),      nonius_layer(),      cross_layer(),   bar_layer(),   frame_layer(), text_layer()};
  return types;
}

bool is_shown_to(const Parameters& values, Eye eye) {
  const std::string& shown_to = values.text("eye");
  return values.flag("visible") && (shown_to == "both" || shown_to == eye_name(eye));
}

int frames_per_picture(const Parameters& values) {
  return values.number_or("drift_hz", 0) != 0 ? 1 : static_cast<int>(values.number_or("refresh_frames", 0));
}

}  // namespace panum
