#include "engine/tasks/families.hpp"

namespace panum {

namespace {

std::map<std::string, std::string> number_keys(const Parameters& settings) {
  std::map<std::string, std::string> keys;
  for (int point = 1; point <= settings.whole("points"); ++point) {
    keys[std::to_string(point)] = std::to_string(point);
  }
  return keys;
}

}  // namespace

TaskType rating_task() {
  TaskType type = keyed_task("rating", "A whole number from 1 upwards, on the number keys.");
  type.parameters.push_back(Parameter::whole("points", 5.0, 2, 9, "the highest rating").as_constant());
  type.own_keys = number_keys;
  type.analysis.averages_options = true;
  return type;
}

}  // namespace panum
