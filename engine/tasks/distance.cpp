#include "engine/tasks/families.hpp"
#include "engine/trial/senses.hpp"

namespace panum {

namespace {

// The last point that was fixated. If none is marked, any layer that stands at a distance could be the
// target.
std::vector<Quantity> target_distance(const Presentation& shown) {
  const std::vector<double> fixated_cm = fixated_distances_cm(shown);
  if (!fixated_cm.empty()) return {{.name = "distance", .value = fixated_cm.back()}};
  std::vector<Quantity> candidates;
  for (const Phase& phase : shown.phases) {
    if (phase.uses(setting_name)) continue;
    for (const LayerFacts& facts : facts_in(phase)) {
      if (!facts.position_mm) continue;
      candidates.push_back(
          {.name = "distance", .value = distance_cm_of(*facts.position_mm), .is_certain = facts.is_fixated});
    }
  }
  return candidates;
}

}  // namespace

Scale distance_scale(const Parameters& settings) {
  return {.min = settings.number("min_cm"), .max = settings.number("max_cm"), .is_logarithmic = true};
}

void ask_for_distance(TaskType& type) {
  type.parameters.push_back(Parameter::number("min_cm", 1.0, 0.1, 1e5, "the nearest answer accepted"));
  type.parameters.push_back(Parameter::number("max_cm", 1000.0, 0.1, 1e5, "the farthest answer accepted"));
  type.scale = distance_scale;
  type.analysis.response_label = "judged distance (cm)";
  type.analysis.quantities = target_distance;
  type.analysis.x_quantity = "distance";
  type.analysis.anaglyph_caveat = distance_on_anaglyph;
}

TaskType distance_task() {
  TaskType type = typed_task("distance", "How far was the fixated target? Typed in cm, then Return.");
  ask_for_distance(type);
  return type;
}

}  // namespace panum
