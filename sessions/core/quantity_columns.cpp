#include "sessions/core/quantity_columns.hpp"

#include <algorithm>
#include <set>

namespace panum {

namespace {

constexpr double nudge = 1.0 / 1024;

// What one column does to one quantity.
struct Influence {
  bool moves_it = false;
  /// In every trial that was tried. It is not so for `size` in `sign * size`.
  bool is_one_for_one = true;
};
using Influences = std::map<std::string, Influence>;  // by column

// Nothing if these values make no trial, as at the end of a parameter's range. Draws keep their values, so
// one that is worked out from a column stands between that column and the stimulus.
std::optional<std::vector<Quantity>> quantities_with(const Values& factors, const Experiment& experiment) {
  try {
    const Trial trial = resolve(experiment, {.overrides = factors, .is_shown = false});
    return trial.task.type->analysis.quantities(trial.shown);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::vector<Values> trials_to_try(const Experiment& experiment, const Trial& first_trial) {
  constexpr std::size_t count = 24;
  std::vector<Values> trials{first_trial.answer_key.factors};
  Rng rng(0, "quantities");
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t condition = rng.below(experiment.conditions.size());
    const TrialChoice choice{.condition = experiment.conditions.at(condition),
                             .overrides = experiment.procedure->levels(condition),
                             .repetition = i,
                             .is_shown = false};
    try {
      trials.push_back(resolve(experiment, choice).answer_key.factors);
    } catch (const InputError&) {
      continue;  // the survey of all trials reports it
    }
  }
  return trials;
}

void nudge_column(const std::string& column, Values factors, const std::vector<Quantity>& before,
                  const Experiment& experiment, std::map<std::string, Influences>& by_quantity) {
  const double value = std::get<double>(factors.at(column));
  for (const double change : {nudge, -nudge}) {
    factors[column] = value + change;
    const auto after = quantities_with(factors, experiment);
    if (!after || after->size() != before.size()) continue;
    // Several layers may each offer a quantity of one name.
    std::map<std::string, bool> follows;
    for (std::size_t i = 0; i < before.size(); ++i) {
      const double slope = ((*after)[i].value - before[i].value) / change;
      follows[before[i].name] |= std::abs(slope - 1) < 1e-3;
      by_quantity[before[i].name][column].moves_it |= std::abs(slope) > 1e-6;
    }
    for (const auto& [name, did] : follows) by_quantity[name][column].is_one_for_one &= did;
    return;
  }
}

std::map<std::string, Influences> influences_in(const Experiment& experiment,
                                                const std::vector<Values>& trials, const Design& design) {
  std::map<std::string, Influences> by_quantity;
  for (const Values& factors : trials) {
    const auto before = quantities_with(factors, experiment);
    for (const DesignColumn& column : design.columns) {
      if (!before || !column.is_shown || !std::holds_alternative<double>(factors.at(column.name))) continue;
      nudge_column(column.name, factors, *before, experiment, by_quantity);
    }
  }
  return by_quantity;
}

// A certain quantity is read from each trial's stimulus, so its column need only move it. Any other is read
// from its column.
std::optional<std::string> column_behind(const Influences& influences, bool is_certain,
                                         const Design& design) {
  std::vector<std::string> columns;
  for (const auto& [column, influence] : influences) {
    if (influence.moves_it && (is_certain || influence.is_one_for_one)) columns.push_back(column);
  }
  const auto drop_if_several = [&](const auto& is_unlikely) {
    if (columns.size() > 1) std::erase_if(columns, is_unlikely);
  };
  // A pedestal.
  drop_if_several([&](const std::string& column) { return is_constant(design, column); });
  // The step, when nonius offsets are centred on it.
  drop_if_several([&](const std::string& column) {
    return std::ranges::any_of(design.quantity_columns,
                               [&](const auto& taken) { return taken.second == column; });
  });
  drop_if_several([&](const std::string& column) { return !influences.at(column).is_one_for_one; });
  return columns.size() == 1 ? std::optional(columns.front()) : std::nullopt;
}

// The layer whose disparity changes from trial to trial, if all that change do so alike.
std::optional<std::size_t> layer_that_steps(const std::vector<std::vector<double>>& steps_by_layer) {
  std::optional<std::size_t> found;
  for (std::size_t layer = 0; layer < steps_by_layer.size(); ++layer) {
    const std::vector<double>& steps = steps_by_layer[layer];
    if (std::ranges::min(steps) == std::ranges::max(steps)) continue;
    if (found && steps != steps_by_layer[*found]) return std::nullopt;
    if (!found) found = layer;
  }
  return found;
}

// As "near" and "far" do. A column with many values could seem to by chance.
bool tells_the_sign(const std::string& column, const std::vector<Values>& trials,
                    const std::vector<double>& steps) {
  constexpr std::size_t most_values = 3;
  std::map<Value, int> sign_of;
  std::set<int> signs;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const int sign = static_cast<int>(steps[i] > 0) - static_cast<int>(steps[i] < 0);
    signs.insert(sign);
    if (sign_of.emplace(trials[i].at(column), sign).first->second != sign) return false;
  }
  return signs.size() > 1 && sign_of.size() <= most_values;
}

void find_step(const Experiment& experiment, const std::vector<Values>& tried, Design& design) {
  std::vector<Values> trials;
  std::vector<std::vector<double>> steps_by_layer;
  for (const Values& factors : tried) {
    std::optional<std::vector<Quantity>> steps = quantities_with(factors, experiment);
    if (!steps) continue;
    std::erase_if(*steps, [](const Quantity& quantity) { return quantity.name != step_quantity; });
    steps_by_layer.resize(steps->size());
    for (std::size_t layer = 0; layer < steps->size(); ++layer) {
      steps_by_layer[layer].push_back((*steps)[layer].value);
    }
    trials.push_back(factors);
  }
  std::vector<double> steps;
  if (const auto column = design.quantity_columns.find(step_quantity);
      column != design.quantity_columns.end()) {
    for (const Values& factors : trials) steps.push_back(std::get<double>(factors.at(column->second)));
  } else {
    design.step_layer = layer_that_steps(steps_by_layer);
    if (!design.step_layer) return;
    steps = steps_by_layer[*design.step_layer];
  }
  for (const DesignColumn& column : design.columns) {
    if (tells_the_sign(column.name, trials, steps)) design.step_signs.push_back(column.name);
  }
}

}  // namespace

void find_quantities(const Experiment& experiment, const Trial& first_trial, Design& design) {
  const std::vector<Quantity> quantities = first_trial.task.type->analysis.quantities(first_trial.shown);
  if (quantities.empty()) return;
  const std::vector<Values> trials = trials_to_try(experiment, first_trial);
  std::map<std::string, Influences> influences = influences_in(experiment, trials, design);
  for (const Quantity& quantity : quantities) {
    if (quantity.is_certain) design.certain_quantities.push_back(quantity.name);
    if (design.quantity_columns.contains(quantity.name)) continue;
    if (const auto column = column_behind(influences[quantity.name], quantity.is_certain, design)) {
      design.quantity_columns[quantity.name] = *column;
    }
  }
  if (first_trial.task.type->analysis.gain) find_step(experiment, trials, design);
}

}  // namespace panum
