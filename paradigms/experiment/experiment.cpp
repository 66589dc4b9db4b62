#include "paradigms/experiment/experiment.hpp"

#include "engine/trial/keys.hpp"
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
  if (values.has("allowed_late_ms")) phase.allowed_late_ms = values.number("allowed_late_ms");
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

EyeSettings resolve_eye(const Experiment& experiment, Eye eye, const Values& scope, Seed seed) {
  Parameters values = experiment.eyes[eye].fixed;
  fill(values, experiment.eyes[eye].formulas, scope, seed);
  EyeSettings settings{.gain = values.number("gain"), .delay_ms = values.number("delay_ms")};
  if (const auto rgb = experiment.settings.three("background")) settings.background = as_vector(*rgb);
  if (const auto rgb = values.three("background")) settings.background = as_vector(*rgb);
  if (values.has("background")) settings.background = Rgb(values.number("background"));
  return settings;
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
    if (const auto options_by_label = trial.task.type->options_by_label) {
      for (const auto& [label, option] : options_by_label(trial.shown, trial.task)) {
        if (answer == label) return option;
        known.push_back(label);
      }
    }
    if (!answer || answer->empty()) return std::nullopt;
    if (!trial.task.keys.contains(*answer)) throw InputError(unknown_name("answer", *answer, known));
    return answer;
  });
}

ParameterTable background_colour_parameters() {
  return list_of_three(
      Parameter::number("background", Parameter::unset, 0, 1, "or a colour: red, green and blue"));
}

void check_range(const Task& task) {
  const std::optional<Scale> scale = task.scale();
  if (!scale) return;
  if (scale->min >= scale->max) refuse("the task's min must be below its max");
  if (task.is_adjusted() && (scale->start < scale->min || scale->start > scale->max)) {
    refuse("the task's start, {}, must lie between its min and max", scale->start);
  }
}

}  // namespace

bool is_reserved_name(std::string_view name) {
  constexpr std::array<std::string_view, 13> taken{
      "session", "observer", "kind",         "seq",          "trial_id", "status",    "response",
      "correct", "rt_s",     "block_number", "right_answer", time_name,  setting_name};
  return std::ranges::count(taken, column_key(name)) > 0;
}

std::size_t Experiment::main_trials() const { return procedure->expected_trials() * count("passes"); }

std::vector<std::string> Experiment::phase_names() const {
  std::vector<std::string> names;
  names.reserve(phases.size());
  for (const PhaseTemplate& phase : phases) names.push_back(phase.fixed.text("name"));
  return names;
}

std::size_t Experiment::expected_trials() const {
  return practice.count + main_trials() + (catches.count > 0 ? main_trials() / (catches.count - 1) : 0);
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
  for (const Factor& factor : experiment.conditions.factors) {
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
  for (const Eye eye : both_eyes) trial.shown.eyes[eye] = resolve_eye(experiment, eye, scope, seed);
  if (!choice.is_shown) return trial;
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

const ParameterTable& experiment_parameters() {
  using P = Parameter;
  static const ParameterTable table =
      ParameterTable{
          P::text("title", P::unset, "for reports"),
          P::whole("seed", 1.0, 0, 9e15, "fixes the stimuli; the participant sets their order"),
          P::choice(
              "track_draws", "own", {"own", "shared"},
              "whether each session's adaptive tracks have their own patterns and run of right answers"),
          P::file("font", P::unset,
                  "a TrueType or OpenType file for instructions and text; by default DejaVu Sans"),
          P::number("background", 0.5, 0, 1, "linear light, from black to the display's white"),
          P::flag("monocular_by_design", false,
                  "one eye is meant to be able to do the task, so check looks for no such cue"),
          P::whole("repeats", 1.0, 1, max_trials, "blocks, each with every condition once"),
          P::whole("passes", 1.0, 1, 10, "2 shows the very same trials again in a new order (a double pass)"),
          P::text("conditions", P::unset, "a CSV, TSV or xlsx table whose rows are crossed with the factors"),
          P::choice("block_order", "shuffled", {"shuffled", "latin", "fixed"},
                    "of the groups that block_by makes; latin is a balanced Latin square"),
          P::whole("rest_every", 0.0, 0, max_trials, "trials between rests; 0 for none"),
          P::choice("feedback", "none", {"none", "practice", "all"},
                    "which trials are followed by \"Correct\" or \"Wrong\""),
      } +
      background_colour_parameters();
  return table;
}

const ParameterTable& eye_settings_parameters() {
  using P = Parameter;
  static const ParameterTable table =
      ParameterTable{
          P::number("gain", 1.0, 0, 100, "scales all of this eye's light, as a neutral-density filter does"),
          P::number("delay_ms", 0.0, 0, 1e4,
                    "whatever moves is drawn for this eye as it was this much earlier"),
          P::number("background", P::unset, 0, 1, "for this eye alone"),
      } +
      background_colour_parameters();
  return table;
}

const ParameterTable& phase_parameters() {
  using P = Parameter;
  static const ParameterTable table{
      P::text("name", P::unset, "for measures, the task and the frame log"),
      P::number("duration_ms", P::unset, 0, 3.6e6, "rounded to whole frames; 0 skips the phase"),
      P::text("until_key", P::unset, "waits for this key, in place of a duration"),
      P::number(
          "allowed_late_ms", P::unset, 0, 3.6e6,
          "how much late frames may lengthen it before the trial is spoilt; by default 0.5% of its duration"),
  };
  return table;
}

Parameter practice_parameter() {
  return Parameter::whole("trials", Parameter::required, 0, 1e4, "how many come first");
}
Parameter catch_parameter() {
  return Parameter::whole("one_in", Parameter::required, 2, 1e4, "one trial in this many is a catch trial");
}

}  // namespace panum
