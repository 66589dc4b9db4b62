#include "engine/trial.hpp"

#include <algorithm>

namespace panum {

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
  for (const auto& [name, value] : values.given()) {
    if (name.ends_with("file")) named[name] = to_text(value);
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

bool Phase::uses(std::string_view variable) const {
  return std::ranges::any_of(layers, [&](const Layer& layer) { return layer.uses(variable); });
}

}  // namespace panum
