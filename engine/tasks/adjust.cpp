#include "engine/tasks/families.hpp"

namespace panum {

TaskType adjust_task() {
  using P = Parameter;
  TaskType type = adjusted_task(
      "adjust",
      "The arrows, the wheel or the mouse change `setting`, which layers may use; Return accepts it.");
  type.parameters = type.parameters + limit_parameters();
  type.parameters.push_back(P::number("start", P::required, -1e9, 1e9, "the first setting"));
  type.parameters.push_back(P::number("step", P::required, 1e-9, 1e9, "the change for one key press"));
  type.scale = [](const Parameters& settings) {
    return Scale{.min = settings.number("min"),
                 .max = settings.number("max"),
                 .start = settings.number("start"),
                 .step = settings.number("step")};
  };
  type.suits_read_out = true;
  return type;
}

}  // namespace panum
