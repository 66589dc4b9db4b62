// Reads what makes up one trial: draws, phases and the task.
#include "engine/tasks/task_types.hpp"
#include "engine/trial/keys.hpp"
#include "paradigms/reader/reading.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

std::optional<std::string> formula_text(const toml::node& node) {
  const auto text = node.value<std::string>();
  if (!text || !text->starts_with('=')) return std::nullopt;
  return text->substr(1);
}

std::string key_at(const toml::node& node) {
  return at_place(place_of(node), [&] { return key_name(to_text(value_of(node, "a key"))); });
}

}  // namespace

Formula ExperimentReader::formula(const std::string& name, std::string_view text, const toml::node& node,
                                  std::string purpose, const std::vector<std::string>& extra_names) const {
  return at_place(place_of(node), [&] {
    const Expression expression(text);
    std::vector<std::string> known = experiment_.columns;
    known.insert(known.end(), extra_names.begin(), extra_names.end());
    known.emplace_back("repeat");
    for (const std::string& used : expression.names()) {
      const auto is_previous = [&](const Factor& factor) { return used == "previous_" + factor.name; };
      if (std::ranges::count(known, used) == 0 &&
          std::ranges::none_of(experiment_.conditions.factors, is_previous)) {
        throw InputError(unknown_name("name", used, known));
      }
    }
    return Formula{name, expression, place_of(node), std::move(purpose)};
  });
}

std::vector<Formula> ExperimentReader::read_values(const toml::table& table,
                                                   const std::vector<std::string>& others,
                                                   const std::string& purpose, Parameters& fixed,
                                                   const std::vector<std::string>& extra_names) const {
  return read_values(entries_of(table), table, others, purpose, fixed, extra_names);
}

std::vector<Formula> ExperimentReader::read_values(const std::vector<TomlEntry>& entries,
                                                   const toml::node& place,
                                                   const std::vector<std::string>& others,
                                                   const std::string& purpose, Parameters& fixed,
                                                   const std::vector<std::string>& extra_names) const {
  std::vector<Formula> formulas;
  std::vector<std::string> computed;
  for (const TomlEntry& entry : with_lists_opened(entries, fixed.table())) {
    const Parameter* parameter = parameter_for(entry, fixed.table(), others);
    if (parameter == nullptr) continue;
    const auto& [name, node] = entry;
    if (const auto text = formula_text(*node)) {
      std::vector<std::string> usable = extra_names;
      if (parameter->is_per_element) usable.insert(usable.end(), element_names.begin(), element_names.end());
      formulas.push_back(formula(name, *text, *node, fmt::format("{}/{}", purpose, name), usable));
      computed.push_back(name);
    } else if (parameter->is_numeric() && node->is_string()) {
      refuse_at(*node, R"({} must be {}, not text; for an expression write "= {}")", name,
                parameter->allowed(), node->as_string()->get());
    } else {
      fixed.set(name, value_of(*node, *parameter));
    }
  }
  at_place(place_of(place), [&] { fixed.require_complete(computed); });
  return formulas;
}

void ExperimentReader::read_draws() {
  const toml::node* draws = root_.get("draws");
  if (draws == nullptr) return;
  for (const auto& [name, node] : entries_of(table_of(*draws, "draws"))) {
    const auto text = formula_text(*node);
    if (!text && !node->is_number()) {
      refuse_at(*node, R"x(a draw is a number or an expression, as in {} = "= choice(-1, 1)")x", name);
    }
    experiment_.draws.push_back(
        formula(name, text ? *text : to_text(value_of(*node, name)), *node, "draw/" + name));
    add_column(name, place_of(*node));
  }
}

void ExperimentReader::read_eyes() {
  for (const Eye eye : both_eyes) {
    const toml::node* node = root_.get(eye_name(eye));
    if (node == nullptr) continue;
    EyeTemplate& settings = experiment_.eyes[eye];
    settings.formulas =
        read_values(table_of(*node, eye_name(eye)), {}, fmt::format("eye/{}", eye_name(eye)), settings.fixed);
  }
}

void ExperimentReader::read_phases() {
  const auto nodes = items_of(&required_key(root_, "phase", "[[phase]]"));
  if (nodes.empty() || nodes.size() > max_phases) {
    refuse_at(*root_.get("phase"), "a trial needs from 1 to {} phases", max_phases);
  }
  std::set<std::string> names{"blank"};
  for (const toml::node* node : nodes) {
    const toml::table& table = table_of(*node, "phase");
    PhaseTemplate phase{Parameters(phase_parameters()), {}, {}};
    const std::string name = table.contains("name") ? to_text(value_of(*table.get("name"), "name"))
                                                    : fmt::format("phase{}", names.size());
    if (name.starts_with('=') || !names.insert(name).second) {
      refuse_at(table, R"(this phase cannot be called "{}"; give it a name of its own)", name);
    }
    phase.formulas = read_values(table, {"layer"}, name, phase.fixed);
    phase.fixed.set("name", name);
    if (phase.fixed.has("until_key")) key_at(*table.get("until_key"));
    const bool waits_for_response = !table.contains("duration_ms") && !table.contains("until_key");
    if (table.contains("duration_ms") && table.contains("until_key")) {
      refuse_at(table, "a phase takes duration_ms or until_key, not both");
    }
    if (waits_for_response && (node != nodes.back() || !experiment_.task.fixed.can_be_awaited())) {
      refuse_at(table, "this phase needs duration_ms or until_key; only the last may wait for a response");
    }
    const auto layers = items_of(table.get("layer"));
    if (layers.size() > max_layers) refuse_at(table, "a phase may have {} layers at most", max_layers);
    for (const toml::node* layer : layers) {
      phase.layers.push_back(read_layer(*layer, fmt::format("{}/{}", name, phase.layers.size())));
      if (phase.layers.back().fixed.uses(setting_name) && !waits_for_response) {
        refuse_at(*layer,
                  "a layer that uses setting belongs in a last phase with no duration_ms, which waits for "
                  "the response");
      }
    }
    experiment_.phases.push_back(std::move(phase));
  }
  note_unused_layers();
  if (const toml::node* opening = root_["task"]["phase"].node()) phase_named(*opening);
}

std::size_t ExperimentReader::phase_named(const toml::node& node) const {
  const std::string name = to_text(value_of(node, "phase"));
  std::vector<std::string> known;
  for (const PhaseTemplate& phase : experiment_.phases) {
    if (phase.fixed.text("name") == name) return known.size();
    known.push_back(phase.fixed.text("name"));
  }
  refuse_at(node, "{}", unknown_name("phase", name, known));
}

void ExperimentReader::read_keys(const toml::table& table) {
  Task& task = experiment_.task.fixed;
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
  const toml::node& keys = required_key(table, "keys", R"(keys = { left = "Left", right = "Right" })");
  for (const auto& [option, node] : entries_of(table_of(keys, "keys"))) {
    if (!used.insert(task.keys[option] = key_at(*node)).second) {
      refuse_at(*node, "the key \"{}\" has two meanings", task.keys[option]);
    }
  }
  const auto& sets = task.type->option_sets;
  if (!sets.empty() && std::ranges::count(sets, names_of(task.keys)) == 0) {
    refuse_at(keys, "a {} task needs keys for {}{}", task.type->name, join(sets[0], " and "),
              sets.size() > 1 ? ", or for " + join(sets[1], " and ") : "");
  }
  if (task.keys.size() < 2) refuse_at(keys, "keys needs at least two options");
}

void ExperimentReader::read_answer(const toml::node& node) {
  TaskTemplate& task = experiment_.task;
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
      task.answer_tests.push_back(formula(option, *text, *test, "answer/" + option));
    }
  } else if (const auto text = formula_text(node)) {
    task.answer_formula = formula("answer", *text, node, "answer");
  } else {
    task.answer = to_text(value_of(node, "answer"));
  }
}

void ExperimentReader::read_task() {
  const toml::table& table = table_of(required_key(root_, "task", "[task]"), "task");
  TaskTemplate& task = experiment_.task;
  task.place = place_of(table);
  task.fixed = Task(type_of(table, task_types(), "task type"));
  task.formulas = read_values(table, {"type", "keys", "answer"}, "task", task.fixed.settings);
  for (const Formula& formula : task.formulas) {
    if (find_named(task.fixed.type->parameters, formula.name, "key").is_constant) {
      refuse("{}: {} cannot be an expression", formula.place, formula.name);
    }
  }
  read_keys(table);
  if (const toml::node* answer = table.get("answer")) read_answer(*answer);
  if (experiment_.success && !task.fixed.keys.contains(*experiment_.success)) {
    refuse_at(*root_["procedure"]["success"].node(), "{}",
              unknown_name("option", *experiment_.success, names_of(task.fixed.keys)));
  }
  if (procedure_type_->counts_successes && !experiment_.success && !task.has_answer()) {
    refuse_at(table,
              "an adaptive procedure needs an answer in [task], or success = \"an option\" in [procedure]");
  }
  if (experiment_.settings.text("feedback") != "none" && !task.has_answer()) {
    refuse_at(table, "feedback needs an answer in [task]");
  }
}

}  // namespace panum
