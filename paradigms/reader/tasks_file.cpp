// Reads a trial's tasks.
#include <algorithm>

#include "engine/tasks/task_types.hpp"
#include "paradigms/reader/reading.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

void read_keys(const toml::table& table, Task& task) {
  std::set<std::string> used;
  if (task.settings.has("unfused_key")) {
    task.settings.set("unfused_key", *used.insert(key_at(*table.get("unfused_key"))).first);
  }
  if (task.type->own_keys != nullptr) task.keys = task.type->own_keys(task.settings);
  const bool has_options = task.kind() == AnswerKind::option || task.kind() == AnswerKind::holds;
  if (!has_options || task.type->own_keys != nullptr) {
    if (table.contains("keys")) refuse_at(*table.get("keys"), "a {} task takes no keys", task.type->name);
    return;
  }
  const auto& sets = task.type->option_sets;
  const std::vector<std::string> usual = sets.empty() ? std::vector<std::string>{"left", "right"} : sets[0];
  const toml::node& keys = required_key(
      table, "keys", fmt::format(R"(keys = {{ {} = "Left", {} = "Right" }})", usual.at(0), usual.at(1)));
  for (const auto& [option, node] : entries_of(table_of(keys, "keys"))) {
    task.keys[option] = key_at(*node);
    if (!used.insert(task.keys[option]).second) {
      refuse_at(*node, "the key \"{}\" has two meanings", task.keys[option]);
    }
  }
  if (!sets.empty() && !std::ranges::contains(sets, names_of(task.keys))) {
    refuse_at(keys, "a {} task needs keys for {}{}", task.type->name, join(sets[0], " and "),
              sets.size() > 1 ? ", or for " + join(sets[1], " and ") : "");
  }
  if (task.keys.size() < 2) refuse_at(keys, "keys needs at least two options");
}

}  // namespace

void ExperimentReader::read_answer(const toml::node& node, const std::string& purpose,
                                   TaskTemplate& task) const {
  if (task.fixed.kind() != AnswerKind::option) {
    refuse_at(node, "a {} task has no right answer", task.fixed.type->name);
  }
  if (const auto* tests = node.as_table()) {
    for (const auto& [option, test] : entries_of(*tests)) {
      const auto text = formula_text(*test);
      if (!text) {
        refuse_at(*test, R"(say when "{0}" is right with an expression, as in {0} = "= side > 0")", option);
      }
      if (task.fixed.type->options_by_label == nullptr && !task.fixed.keys.contains(option)) {
        refuse_at(*test, "{}", unknown_name("option", option, names_of(task.fixed.keys)));
      }
      task.answer_tests.push_back(formula(option, *text, *test, fmt::format("{}/{}", purpose, option)));
    }
  } else if (const auto text = formula_text(node)) {
    task.answer_formula = formula("answer", *text, node, purpose);
  } else {
    task.answer = to_text(value_of(node, "answer"));
  }
}

TaskTemplate ExperimentReader::read_task(const toml::table& table, bool is_first) const {
  TaskTemplate task{.fixed = Task(type_of(table, task_types(), "task type")), .place = place_of(table)};
  if (!is_first) required_key(table, "name", "name = \"confidence\"");
  if (const toml::node* name = table.get("name")) {
    task.fixed.name = to_text(value_of(*name, "name"));
    if (!Expression::is_free_name(task.fixed.name + "_response") || task.fixed.name.empty()) {
      refuse_at(*name, "a task's name has only letters, digits and _, and starts with a letter");
    }
  }
  const std::string purpose = is_first ? "" : task.fixed.name + " ";
  task.formulas =
      read_values(table, {"type", "name", "keys", "answer"}, purpose + "task", task.fixed.settings);
  for (const Formula& formula : task.formulas) {
    if (find_named(task.fixed.type->parameters, formula.name, "key").is_constant) {
      refuse("{}: {} cannot be an expression", formula.place, formula.name);
    }
  }
  read_keys(table, task.fixed);
  if (const toml::node* answer = table.get("answer")) read_answer(*answer, purpose + "answer", task);
  return task;
}

void ExperimentReader::read_tasks() {
  const toml::node& list = required_key(root_, "task", "[task]");
  const std::vector<const toml::node*> nodes = items_of(&list);
  if (nodes.empty() || nodes.size() > max_tasks) refuse_at(list, "a trial has from 1 to {} tasks", max_tasks);
  std::set<std::string> names;
  for (const toml::node* node : nodes) {
    const TaskTemplate task = read_task(table_of(*node, "task"), node == nodes.front());
    if (!names.insert(task.fixed.name).second) {
      refuse_at(*node, "two tasks are called \"{}\"", task.fixed.name);
    }
    if (nodes.size() > 1 && task.fixed.kind() == AnswerKind::none) {
      refuse_at(*node, "each of several tasks must ask something");
    }
    if (!task.fixed.name.empty()) add_other_name(task.fixed.name + "_response", task.place);
    node == nodes.front() ? void(experiment_.task = task) : experiment_.later_tasks.push_back(task);
  }

  const TaskTemplate& first = experiment_.task;
  if (experiment_.success && !first.fixed.keys.contains(*experiment_.success)) {
    refuse_at(*root_["procedure"]["success"].node(), "{}",
              unknown_name("option", *experiment_.success, names_of(first.fixed.keys)));
  }
  if (procedure_type_->counts_successes && !experiment_.success && !first.has_answer()) {
    refuse("{}: an adaptive procedure needs an answer in [task], or success = \"an option\" in [procedure]",
           first.place);
  }
  if (experiment_.settings.text("feedback") != "none" && !first.has_answer()) {
    refuse("{}: feedback needs an answer in [task]", first.place);
  }
}

// By default the tasks take the waiting phases in turn, and a lone task with none takes the last phase.
void ExperimentReader::place_tasks() {
  const std::vector<PhaseTemplate>& phases = experiment_.phases;
  std::vector<std::size_t> waiting;
  for (std::size_t phase = 0; phase < phases.size(); ++phase) {
    if (phases[phase].waits_for_response()) waiting.push_back(phase);
  }
  const std::vector<const toml::node*> nodes = items_of(root_.get("task"));
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    Task& task = i == 0 ? experiment_.task.fixed : experiment_.later_tasks[i - 1].fixed;
    std::size_t opening = phases.size() - 1;
    if (const toml::node* named = nodes[i]->as_table()->get("phase")) {
      opening = phase_named(*named);
    } else if (waiting.size() == nodes.size() && task.can_be_awaited()) {
      opening = waiting[i];
      if (opening + 1 < phases.size()) task.settings.set("phase", phases[opening].fixed.text("name"));
    } else if (i + 1 < nodes.size()) {
      refuse_at(*nodes[i], "say in which phase this task is asked, as in phase = \"{}\"",
                phases.front().fixed.text("name"));
    }
    if (i > 0 && opening <= windows_.back().opening) {
      refuse_at(*nodes[i], "each task needs a later phase than the task before it");
    }
    windows_.push_back({.task = &task, .opening = opening});
  }

  for (const std::size_t phase : waiting) {
    Window& window = window_at(phase);
    if (phase < window.opening || window.waiting || !window.task->can_be_awaited()) {
      refuse("{}: this phase needs duration_ms, until_key or until, since it has no response to wait for",
             phases[phase].place);
    }
    window.waiting = phase;
  }
}

bool ExperimentReader::is_reported_in(std::size_t phase) const {
  const Window& first = windows_.front();
  if (first.task->kind() != AnswerKind::holds || phase < first.opening) return false;
  const auto has_ended_it = [&](const Window& later) {
    return later.waiting.value_or(SIZE_MAX) <= phase ||
           (later.opening <= phase && later.task->clashes_with(*first.task));
  };
  return std::ranges::none_of(std::span(windows_).subspan(1), has_ended_it);
}

ExperimentReader::Window& ExperimentReader::window_at(std::size_t phase) {
  std::size_t index = windows_.size() - 1;
  while (index > 0 && windows_[index].opening > phase) --index;
  return windows_[index];
}

}  // namespace panum
