#pragma once

#include "engine/trial/task.hpp"

namespace panum {

const std::vector<TaskType>& task_types();

Task make_task(std::string_view type, const Values& settings = {});
/// For a screen that asks nothing.
Task no_question();

}  // namespace panum
