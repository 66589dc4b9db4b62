#include "engine/tasks/task_types.hpp"

#include "stimuli/base/listed.hpp"

namespace panum {

const std::vector<TaskType>& task_types() {
  static const std::vector<TaskType> types{
      // One line for each, in the order of the reference.
      // clang-format off
      PANUM_LISTED(TaskType, none_task),
      PANUM_LISTED(TaskType, nonius_task),
      PANUM_LISTED(TaskType, choice_task),
      PANUM_LISTED(TaskType, yes_no_task),
      PANUM_LISTED(TaskType, rating_task),
      PANUM_LISTED(TaskType, magnitude_task),
      PANUM_LISTED(TaskType, adjust_task),
      PANUM_LISTED(TaskType, report_task),
      PANUM_LISTED(TaskType, pick_task),
      PANUM_LISTED(TaskType, farther_task),
      PANUM_LISTED(TaskType, distance_task),
      PANUM_LISTED(TaskType, adjust_distance_task),
      // clang-format on
  };
  return types;
}

Task make_task(std::string_view type, const Values& settings) {
  Task task(find_named(task_types(), type, "task type"));
  task.settings = Parameters(task.type->parameters, settings);
  return task;
}

Task no_question() { return Task(task_types().front()); }

}  // namespace panum
