#include "engine/trial/senses.hpp"

#include <glm/geometric.hpp>

namespace panum {

std::vector<LayerFacts> facts_in(const Phase& phase, double setting) {
  std::vector<LayerFacts> all;
  for (const Layer& layer : phase.layers) {
    if (layer.type->facts == nullptr) continue;
    const Parameters values = layer.at(0, setting);
    if (!values.flag("visible")) continue;
    LayerFacts& facts = all.emplace_back(layer.type->facts(values));
    if (!is_shown_to_both(values)) facts.position_mm.reset();
  }
  return all;
}

std::optional<glm::dvec3> fixation_point_mm(const Phase& phase, double setting) {
  const std::vector<LayerFacts> all = facts_in(phase, setting);
  if (std::ranges::count(all, true, &LayerFacts::is_fixated) > 1) {
    refuse("two layers of one phase have fixate = true; mark only one");
  }
  const auto fixated = std::ranges::find(all, true, &LayerFacts::is_fixated);
  return fixated != all.end() ? fixated->position_mm : std::nullopt;
}

std::optional<glm::dvec3> probe_point_mm(const Phase& phase, double setting) {
  for (const Layer& layer : phase.layers) {
    if (!layer.uses(setting_name)) continue;
    const Parameters values = layer.at(0, setting);
    const std::optional<glm::dvec3> position_mm = facts_of(*layer.type, values).position_mm;
    if (position_mm && is_shown_to_both(values)) return position_mm;
  }
  return std::nullopt;
}

std::vector<double> fixated_distances_cm(const Presentation& shown) {
  std::vector<double> distances_cm;
  for (const Phase& phase : shown.phases) {
    const auto point_mm = phase.takes_time() ? fixation_point_mm(phase) : std::nullopt;
    if (point_mm) distances_cm.push_back(distance_cm_of(*point_mm));
  }
  return distances_cm;
}

// Rounded, so that one distance is one number whatever its direction.
double distance_cm_of(const glm::dvec3& point_mm) { return std::round(glm::length(point_mm) * 1e8) / 1e9; }

std::optional<Retinas> retinas_of(const Renderer& renderer, const Moment& moment, double separation_mm) {
  PerEye<std::vector<Sphere>> spheres;
  renderer.for_each_layer(moment, [&](const LayerType& type, const LayerInput& input) {
    if (type.kind == LayerKind::texture) {
      refuse("its retinas show only spheres, and this trial has a {} layer", type.name);
    }
    for (const Eye eye : both_eyes) {
      if (type.sphere != nullptr && is_shown_to(input.values, eye)) {
        spheres[eye].push_back(type.sphere(input.values, separation_mm, eye));
      }
    }
  });
  if (spheres[left_eye].empty() && spheres[right_eye].empty()) return std::nullopt;
  return cast_retinas(spheres);
}

}  // namespace panum
