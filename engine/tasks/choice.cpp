#include "engine/tasks/families.hpp"

namespace panum {

namespace {

bool is_near_or_far(const Task& task) { return task.options() == std::vector<std::string>{"far", "near"}; }

EyeRule::Evidence final_vergence(const Renderer& /*renderer*/, std::span<const Vergence> eyes,
                                 double bias_arcmin) {
  return {.arcmin = eyes.back().horizontal_deg * arcmin_per_deg + bias_arcmin};
}

}  // namespace

TaskType choice_task() {
  TaskType type =
      keyed_task("choice", "One key for each of any number of named options, such as places or intervals.");
  type.is_described_by_options = true;
  type.suits_read_out = true;
  type.eye_rule = {.description = "a choice between near and far",
                   .applies_to = is_near_or_far,
                   .waits_for_eyes = true,
                   .judge = final_vergence};
  return type;
}

}  // namespace panum
