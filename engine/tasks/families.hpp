// The ways of answering that several tasks share. A task starts from one, and adds what is its own.
#pragma once

#include "engine/trial/task.hpp"

namespace panum {

/// One key for each option.
TaskType keyed_task(std::string name, std::string summary);
/// A typed number, then Return. Add its `scale`, and the parameters of that.
TaskType typed_task(std::string name, std::string summary);
/// A number that Up and Down change, then Return. Add its `scale`, and the parameters of that.
TaskType adjusted_task(std::string name, std::string summary);

/// `min` and `max`.
ParameterTable limit_parameters();

/// Makes the answer a distance in cm, between `min_cm` and `max_cm`, judged from the point that was fixated.
void ask_for_distance(TaskType& type);
Scale distance_scale(const Parameters& settings);
inline constexpr const char* distance_on_anaglyph =
    "This is a demonstration only: anaglyph ghosts give a reference for distance.";

}  // namespace panum
