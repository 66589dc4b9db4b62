#include "stimuli/scene/layer.hpp"

#include <algorithm>

#include "stimuli/layers/layers.hpp"

namespace panum {

const std::vector<LayerType>& layer_types() {
  static const std::vector<LayerType> types{
      dead_leaves_layer(), random_dots_layer(), grating_layer(), noise_layer(), image_layer(), disc_layer(),
      sphere_layer(),      nonius_layer(),      cross_layer(),   bar_layer(),   frame_layer(), text_layer()};
  return types;
}

Layer Layer::named(std::string_view type, const Values& values) {
  Layer layer(find_named(layer_types(), type, "layer type"));
  layer.values = Parameters(layer.type->parameters, values);
  return layer;
}

bool Layer::uses(std::string_view name) const {
  return std::ranges::any_of(
      live, [&](const auto& entry) { return std::ranges::count(entry.second.names(), name) > 0; });
}

std::map<std::string, std::string> Layer::files() const {
  std::map<std::string, std::string> named;
  for (const Parameter& parameter : type->parameters) {
    if (parameter.names_a_file && values.has(parameter.name)) {
      named[parameter.name] = values.text(parameter.name);
    }
  }
  return named;
}

Parameters Layer::at(double time_s, double setting) const {
  Parameters now = values;
  if (live.empty()) return now;
  Values scope = constants;
  scope.emplace(time_name, time_s);
  scope.emplace(setting_name, setting);
  for (const auto& [name, expression] : live) now.set(name, expression.evaluate(scope));
  return now;
}

int Layer::earliest_version(const Assets& assets) const {
  const bool is_unaffected = type->revision && !type->revision->affects(*this, assets);
  return is_unaffected ? type->version - 1 : version;
}

bool Layer::is_outdated(const Assets& assets) const {
  return version < type->version && type->revision && type->revision->affects(*this, assets);
}

bool is_shown_to(const Parameters& values, Eye eye) {
  const std::string& shown_to = values.text("eye");
  return values.flag("visible") && (shown_to == "both" || shown_to == eye_name(eye));
}

int frames_per_picture(const Parameters& values) {
  return values.number_or("drift_hz", 0) != 0 ? 1 : static_cast<int>(values.number_or("refresh_frames", 0));
}

}  // namespace panum
