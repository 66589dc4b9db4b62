#include "engine/tasks/families.hpp"

namespace panum {

TaskType magnitude_task() {
  TaskType type = typed_task("magnitude", "A typed number, then Return.");
  type.parameters = type.parameters + limit_parameters();
  type.scale = [](const Parameters& settings) {
    return Scale{.min = settings.number("min"), .max = settings.number("max")};
  };
  return type;
}

}  // namespace panum
