#include "stimuli/scene/layer.hpp"

#include <algorithm>

namespace panum {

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

int Layer::frames_per_picture() const {
  if (uses(time_name)) return 1;
  return type->frames_per_picture != nullptr ? type->frames_per_picture(*this) : 0;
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

bool is_shown_to_both(const Parameters& values) {
  return is_shown_to(values, left_eye) && is_shown_to(values, right_eye);
}

LayerFacts facts_of(const LayerType& type, const Parameters& values) {
  return type.facts != nullptr ? type.facts(values) : LayerFacts();
}

}  // namespace panum
