#include "engine/tasks/families.hpp"

namespace panum {

TaskType adjust_distance_task() {
  using P = Parameter;
  TaskType type = adjusted_task("adjust_distance",
                                "Move a probe, whose distance is `setting`, to a multiple of the fixated "
                                "target's distance with Up and Down, then Return.");
  ask_for_distance(type);
  type.parameters.push_back(P::number("ratio", 1.0, 0.01, 100, "the multiple asked for"));
  type.parameters.push_back(P::number("start_cm", P::required, 0.1, 1e5, "where the probe starts"));
  type.parameters.push_back(P::number("step_percent", 2.0, 0.01, 100, "how far one key press moves it"));
  type.scale = [](const Parameters& settings) {
    Scale scale = distance_scale(settings);
    scale.start = settings.number("start_cm");
    scale.factor = 1 + settings.number("step_percent") / 100;
    return scale;
  };
  return type;
}

}  // namespace panum
