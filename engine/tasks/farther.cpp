#include "engine/tasks/families.hpp"
#include "engine/trial/senses.hpp"

namespace panum {

namespace {

std::vector<Quantity> first_and_last_fixation(const Presentation& shown) {
  const std::vector<double> distances_cm = fixated_distances_cm(shown);
  if (distances_cm.size() < 2) return {};
  return {{.name = "distance", .value = distances_cm.front()},
          {.name = "second_distance", .value = distances_cm.back()}};
}

}  // namespace

TaskType farther_task() {
  TaskType type = keyed_task("farther", "Was the first or the second fixated target farther?");
  type.option_sets = {{"first", "second"}};
  type.fixations = 2;
  type.analysis.quantities = first_and_last_fixation;
  type.analysis.x_quantity = "distance";
  type.analysis.anaglyph_caveat = distance_on_anaglyph;
  return type;
}

}  // namespace panum
