#include <algorithm>
#include "engine/tasks/families.hpp"
#include "engine/trial/senses.hpp"

namespace panum {

namespace {

struct PickTarget {
  std::string option;
  std::string label;
  Direction direction;
};

// The two objects of the last phase that has any, each with the option that names its side.
std::array<PickTarget, 2> pick_targets(const Presentation& shown, const Task& task) {
  std::vector<PickTarget> targets;
  for (const Phase& phase : shown.phases) {
    std::vector<PickTarget> in_phase;
    for (const Layer& layer : phase.layers) {
      const auto target =
          layer.type->facts != nullptr ? layer.type->facts(layer.at(0, 0)).target : std::nullopt;
      if (target) in_phase.push_back({.label = target->label, .direction = target->direction});
    }
    if (!in_phase.empty()) targets = std::move(in_phase);
  }
  if (targets.size() != 2) refuse("a pick task needs a phase with two spheres, not {}", targets.size());
  const bool across = task.keys.contains("left");
  const auto position = [&](const PickTarget& t) {
    return across ? t.direction.azimuth_deg : t.direction.elevation_deg;
  };
  if (position(targets[0]) == position(targets[1])) {
    refuse("the two spheres have the same {}, so the task's keys cannot tell them apart",
           across ? "azimuth" : "elevation");
  }
  std::ranges::sort(targets, {}, position);
  targets[0].option = across ? "left" : "lower";
  targets[1].option = across ? "right" : "upper";
  return {targets[0], targets[1]};
}

std::map<std::string, std::string> options_by_label(const Presentation& shown, const Task& task) {
  std::map<std::string, std::string> options;
  for (const PickTarget& target : pick_targets(shown, task)) {
    if (!target.label.empty()) options.emplace(target.label, target.option);
  }
  return options;
}

// A model that turns picks the object that is closer to where it turned.
Response closer_to_turn(const Response& answer, const Presentation& shown, const Task& task, Rng rng) {
  const Direction* turn = answer.direction();
  if (turn == nullptr) return answer;
  const auto [first, second] = pick_targets(shown, task);
  const double to_first_deg = angle_between_deg(turn->unit(), first.direction.unit());
  const double to_second_deg = angle_between_deg(turn->unit(), second.direction.unit());
  const bool is_a_tie = std::abs(to_first_deg - to_second_deg) < 1e-9;
  const bool picks_first = is_a_tie ? rng.chance(0.5) : to_first_deg < to_second_deg;
  return picks_first ? first.option : second.option;
}

}  // namespace

TaskType pick_task() {
  TaskType type =
      keyed_task("pick", "Which of two spheres? A person names its side, and a model turns towards it.");
  type.option_sets = {{"left", "right"}, {"lower", "upper"}};
  type.options_by_label = options_by_label;
  type.interpret = closer_to_turn;
  return type;
}

}  // namespace panum
