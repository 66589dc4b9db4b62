#pragma once

#include <map>
#include <string>
#include <vector>

#include "stimuli/base/parameters.hpp"

namespace panum {

/// How a person gives the answer.
enum class ResponseMode { none, key, typed, adjusted, held };

struct TaskType {
  std::string name;
  std::string summary;
  ResponseMode mode;
  /// Each set of option names that the task accepts; empty if the experiment is free to name them.
  std::vector<std::vector<std::string>> option_sets;
  ParameterTable parameters;
};

const std::vector<TaskType>& task_types();

/// The question put to an observer. It holds nothing that tells the answer.
struct Task {
  /// By default there is no question.
  explicit Task(const TaskType& task_type = task_types().front())
      : type(&task_type), settings(task_type.parameters) {}

  const TaskType* type;
  Parameters settings;
  /// The key that gives each option.
  std::map<std::string, std::string> keys;

  [[nodiscard]] bool is(std::string_view name) const { return type->name == name; }
  [[nodiscard]] bool takes_a_number() const {
    return type->mode == ResponseMode::typed || type->mode == ResponseMode::adjusted;
  }
  /// The limits and start of a typed or adjusted answer: `min`, or `min_cm` in a distance task, and so on.
  [[nodiscard]] double scale(const std::string& name) const {
    return settings.number(settings.has(name) ? name : name + "_cm");
  }
  /// Where a number of key presses, up or down, take an adjustment's setting.
  [[nodiscard]] double adjusted(double setting, int presses) const;
  [[nodiscard]] double first_setting() const {
    return type->mode == ResponseMode::adjusted ? scale("start") : 0;
  }
};

}  // namespace panum
