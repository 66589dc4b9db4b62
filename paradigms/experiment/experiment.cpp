#include "paradigms/experiment/experiment.hpp"

#include "engine/trial/keys.hpp"
#include "engine/trial/senses.hpp"
#include "stimuli/base/io/table.hpp"

namespace panum {
namespace {

// Calls use(value) with the formula's value, and puts the formula's place and the trial in any complaint.
template <class Use>
void apply(const Formula& formula, const Values& scope, Seed seed, Use use) {
  try {
    use(formula.expression.evaluate(scope,
                                    formula.expression.is_random() ? Rng(seed, formula.purpose) : Rng(0)));
  } catch (const InputError& error) {
    Values used;
    for (const std::string& name : formula.expression.names()) {
      if (const auto found = scope.find(name); found != scope.end()) used.insert(*found);
    }
    refuse("{}: {}{}", formula.place, error.what(), used.empty() ? "" : " (when " + to_text(used) + ")");
  }
}

void fill(Parameters& values, const std::vector<Formula>& formulas, const Values& scope, Seed seed) {
  for (const Formula& formula : formulas) {
    apply(formula, scope, seed, [&](Value value) {
      if (const auto found = formula.spellings.find(value); found != formula.spellings.end()) {
        value = found->second;
      }
      values.set(formula.name, std::move(value));
    });
  }
}

Phase resolve_phase(const PhaseTemplate& source, const Values& scope, Seed seed) {
  Parameters values = source.fixed;
  fill(values, source.formulas, scope, seed);
  Phase phase{values.text("name"),
              std::nullopt,
              values.has("until_key") ? key_name(values.text("until_key")) : "",
              {}};
  if (values.has("duration_ms")) phase.duration_ms = values.number("duration_ms");
  for (const LayerTemplate& source_layer : source.layers) {
    Layer& layer = phase.layers.emplace_back(source_layer.fixed);
    fill(layer.values, source_layer.formulas, scope, seed);
    for (const auto& entry : layer.live) {
      for (const std::string& name : entry.second.names()) {
        if (const auto found = scope.find(name); found != scope.end()) layer.constants.insert(*found);
      }
    }
  }
  return phase;
}

std::optional<std::string> resolve_answer(const TaskTemplate& source, const Trial& trial,
                                          const Values& scope) {
  std::optional<std::string> answer = source.answer;
  const Seed seed = trial.shown.seed;
  if (source.answer_formula) {
    apply(*source.answer_formula, scope, seed, [&](const Value& value) { answer = to_text(value); });
  }
  for (const Formula& test : source.answer_tests) {
    apply(test, scope, seed, [&](const Value& value) {
      if (!std::get<bool>(Parameter::flag(test.name, false, "").checked(value))) return;
      if (answer) refuse(R"(both "{}" and "{}" would be right)", *answer, test.name);
      answer = test.name;
    });
  }
  return at_place(source.place, [&]() -> std::optional<std::string> {
    std::vector<std::string> known = names_of(trial.task.keys);
    if (trial.task.is("pick")) {
      for (const PickTarget& target : pick_targets(trial.shown, trial.task)) {
        if (answer == target.label) return target.option;
        if (!target.label.empty()) known.push_back(target.label);
      }
    }
    if (!answer || answer->empty()) return std::nullopt;
    if (!trial.task.keys.contains(*answer)) throw InputError(unknown_name("answer", *answer, known));
    return answer;
  });
}

void check_range(const Task& task) {
  if (!task.takes_a_number()) return;
  if (task.scale("min") >= task.scale("max")) refuse("the task's min must be below its max");
  if (task.type->mode == ResponseMode::adjusted &&
      (task.scale("start") < task.scale("min") || task.scale("start") > task.scale("max"))) {
    refuse("the task's start, {}, must lie between its min and max", task.scale("start"));
  }
}

}  // namespace

bool is_reserved_name(std::string_view name) {
  constexpr std::array<std::string_view, 13> taken{
      "session", "observer", "kind",         "seq",          "trial_id", "status",    "response",
      "correct", "rt_s",     "block_number", "right_answer", time_name,  setting_name};
  return std::ranges::count(taken, column_key(name)) > 0;
}

std::size_t Experiment::conditions() const {
  std::size_t total = rows.size();
  for (const Factor& factor : factors) total *= factor.levels.size();
  return total;
}

std::size_t Experiment::main_trials() const {
  return conditions() * (track ? track->expected_trials() : count("repeats") * count("passes"));
}

std::size_t Experiment::expected_trials() const {
  return practice.count + main_trials() + (catches.count > 0 ? main_trials() / (catches.count - 1) : 0);
}

Values Experiment::condition(std::size_t index) const {
  Values values = rows[index % rows.size()];
  index /= rows.size();
  for (const Factor& factor : factors) {
    values.emplace(factor.name, factor.levels[index % factor.levels.size()]);
    index /= factor.levels.size();
  }
  return values;
}

Seed Experiment::copy_of(std::size_t index) const {
  Seed copy = 0;
  const auto add = [&](std::string_view factor, std::size_t earlier) {
    if (earlier > 0) copy += derive_seed(0, factor, earlier);
  };
  add("", row_copies[index % rows.size()]);
  index /= rows.size();
  for (const Factor& factor : factors) {
    add(factor.name, factor.copies[index % factor.levels.size()]);
    index /= factor.levels.size();
  }
  return copy;
}

bool Experiment::has_copies() const {
  return std::ranges::max(row_copies) > 0 || std::ranges::any_of(factors, [](const Factor& factor) {
           return std::ranges::max(factor.copies) > 0;
         });
}

Trial resolve(const Experiment& experiment, const TrialChoice& choice) {
  // Summed, so that neither the order of the columns nor their letter case matters.
  Seed seed = static_cast<Seed>(experiment.settings.number("seed"));
  for (const auto& [name, value] : choice.condition) seed += hash(to_text(value), hash(column_key(name)));
  seed = derive_seed(seed + choice.variant, choice.stream, choice.repetition);

  Trial trial{{experiment.settings.number("background"), seed, {}},
              experiment.task.fixed,
              {choice.overrides, std::nullopt}};
  Values& factors = trial.answer_key.factors;
  factors.insert(choice.condition.begin(), choice.condition.end());
  Values scope = factors;
  scope.emplace("repeat", static_cast<double>(choice.repetition + 1));
  for (const Factor& factor : experiment.factors) {
    const bool has_previous = choice.previous != nullptr && !choice.previous->empty();
    scope.emplace("previous_" + factor.name, (has_previous ? *choice.previous : factors).at(factor.name));
  }
  for (const Formula& draw : experiment.draws) {
    if (factors.contains(draw.name)) continue;
    apply(draw, scope, seed, [&](const Value& value) { scope[draw.name] = factors[draw.name] = value; });
  }
  trial.shown.phases.reserve(experiment.phases.size());
  for (const PhaseTemplate& phase : experiment.phases) {
    trial.shown.phases.push_back(resolve_phase(phase, scope, seed));
  }
  // Asking for a file is what has it stored with the session.
  for (const Phase& phase : trial.shown.phases) {
    for (const Layer& layer : phase.layers) {
      for (const auto& entry : layer.files()) {
        at_place(experiment.name, [&] { return experiment.assets->get(entry.second); });
      }
    }
  }
  fill(trial.task.settings, experiment.task.formulas, scope, seed);
  at_place(experiment.task.place, [&] { check_range(trial.task); });
  trial.answer_key.answer = resolve_answer(experiment.task, trial, scope);
  return trial;
}

}  // namespace panum
