#include "engine/trial/senses.hpp"

#include "stimuli/layers/solids.hpp"

namespace panum {

std::optional<glm::dvec3> fixation_point_mm(const Renderer& renderer, const Moment& moment) {
  std::optional<glm::dvec3> point_mm;
  renderer.for_each_layer(moment, [&](const LayerType& /*type*/, const LayerInput& input) {
    if (!input.values.has("fixate") || !input.values.flag("fixate")) return;
    if (point_mm) refuse("two layers of one phase have fixate = true; mark only one");
    if (input.values.text("eye") == "both") point_mm = disc_position_mm(input.values);
  });
  return point_mm;
}

std::optional<Retinas> retinas_of(const Renderer& renderer, const Moment& moment, double separation_mm) {
  PerEye<std::vector<Sphere>> spheres;
  renderer.for_each_layer(moment, [&](const LayerType& type, const LayerInput& input) {
    if (input.values.has("aperture")) {
      refuse("its retinas show only spheres, and this trial has a {} layer", type.name);
    }
    for (const Eye eye : both_eyes) {
      if (type.name == "sphere" && is_shown_to(input.values, eye)) {
        spheres[eye].push_back(sphere_iu(input.values, separation_mm, eye));
      }
    }
  });
  if (spheres[left_eye].empty() && spheres[right_eye].empty()) return std::nullopt;
  return cast_retinas(spheres);
}

std::array<PickTarget, 2> pick_targets(const Presentation& shown, const Task& task) {
  std::vector<PickTarget> targets;
  for (const Phase& phase : shown.phases) {
    std::vector<PickTarget> in_phase;
    for (const Layer& layer : phase.layers) {
      if (layer.type->name != "sphere") continue;
      const Parameters values = layer.at(0, 0);
      in_phase.push_back({"",
                          values.has("label") ? values.text("label") : "",
                          {values.number("azimuth_deg"), values.number("elevation_deg")}});
    }
    if (!in_phase.empty()) targets = std::move(in_phase);
  }
  if (targets.size() != 2) refuse("a pick task needs a phase with two spheres, not {}", targets.size());
  const bool across = task.keys.contains("left");
  const auto position = [&](const PickTarget& t) {
    return across ? t.direction.azimuth_deg : t.direction.elevation_deg;
  };
  if (position(targets[0]) == position(targets[1])) {
    refuse("the two spheres have the same {}, so the task's keys cannot tell them apart",
           across ? "azimuth" : "elevation");
  }
  std::ranges::sort(targets, {}, position);
  targets[0].option = across ? "left" : "lower";
  targets[1].option = across ? "right" : "upper";
  return {targets[0], targets[1]};
}

}  // namespace panum
