#include "paradigms/experiment/uses.hpp"

#include "stimuli/base/text.hpp"

namespace panum {
namespace {

void add_names(const Expression& expression, std::set<std::string>& names) {
  for (const std::string& name : expression.names()) {
    names.insert(name);
    if (name.starts_with("previous_")) names.insert(name.substr(name.find('_') + 1));
  }
}

void add_names(const std::vector<Formula>& formulas, std::set<std::string>& names) {
  for (const Formula& formula : formulas) add_names(formula.expression, names);
}

// A draw can use only those before it.
void add_sources(const Experiment& experiment, std::set<std::string>& names, const std::string& ignoring) {
  for (auto draw = experiment.draws.rbegin(); draw != experiment.draws.rend(); ++draw) {
    if (names.contains(draw->name) && draw->name != ignoring) add_names(draw->expression, names);
  }
}

}  // namespace

std::set<std::string> sources_of(const Experiment& experiment, const std::string& draw) {
  std::set<std::string> names{draw};
  add_sources(experiment, names, "");
  names.erase(draw);
  return names;
}

Uses::Uses(const Experiment& experiment, const std::string& ignoring) {
  for (const PhaseTemplate& phase : experiment.phases) {
    add_names(phase.formulas, shown);
    for (const LayerTemplate& layer : phase.layers) {
      add_names(layer.formulas, shown);
      for (const auto& entry : layer.fixed.live) add_names(entry.second, shown);
    }
  }
  for (const EyeTemplate& eye : experiment.eyes) add_names(eye.formulas, shown);
  add_names(experiment.task.formulas, shown);
  add_names(experiment.task.answer_tests, answer);
  if (experiment.task.answer_formula) add_names(experiment.task.answer_formula->expression, answer);
  arranged.insert(experiment.block_by.begin(), experiment.block_by.end());
  if (const auto& by = experiment.analysis.by) arranged.insert(by->begin(), by->end());
  if (experiment.is_adaptive()) arranged.emplace("track");
  const auto add_column = [&](const Parameters& settings, const char* key) {
    if (settings.has(key)) arranged.insert(settings.text(key));
  };
  arranged.insert(experiment.analysis.text("x"));
  for (const char* key : quantity_keys) arranged.insert(experiment.analysis.text(key));
  arranged.erase("");
  for (const Measure& measure : experiment.measures) {
    for (const char* key : {"per", "of"}) add_column(measure.settings, key);
  }
  for (std::set<std::string>* names : {&shown, &answer, &arranged}) add_sources(experiment, *names, ignoring);
}

std::vector<std::string> varying_columns(const Experiment& experiment) {
  std::vector<std::string> names;
  for (const std::string& name : experiment.columns) {
    std::set<Value> levels;
    const auto factor = std::ranges::find(experiment.conditions.factors, name, &Factor::name);
    if (factor != experiment.conditions.factors.end()) {
      levels.insert(factor->levels.begin(), factor->levels.end());
    }
    for (const Values& row : experiment.conditions.rows) {
      if (row.contains(name) && levels.size() < 2) levels.insert(row.at(name));
    }
    if (levels.size() > 1 && !(experiment.is_adaptive() && name == "track")) names.push_back(name);
  }
  return names;
}

std::vector<std::string> design_warnings(const Experiment& experiment) {
  const Uses uses(experiment);
  const Values& first_row = experiment.conditions.rows.front();
  std::vector<std::string> unused = experiment.procedure_settings.varied;
  for (const std::string& name : varying_columns(experiment)) {
    // Tables hold labels and answers too.
    const bool may_be_unused =
        first_row.contains(name) &&
        (uses.answer.contains(name) || !std::holds_alternative<double>(first_row.at(name)));
    if (!may_be_unused) unused.push_back(name);
  }
  std::erase_if(unused, [&](const std::string& name) { return uses.shown.contains(name); });
  std::vector<std::string> warnings = experiment.notes;
  if (!unused.empty()) {
    warnings.push_back(fmt::format("nothing that is shown depends on {}", join(unused, " or ")));
  }
  const auto can_be_seen = [&](const std::string& name) {
    return uses.shown.contains(name) || first_row.contains(name);
  };
  if (!uses.answer.empty() && std::ranges::none_of(uses.answer, can_be_seen)) {
    warnings.push_back(fmt::format("the right answer depends on {}, and nothing that is shown does",
                                   join(std::vector(uses.answer.begin(), uses.answer.end()), " and ")));
  }
  return warnings;
}

}  // namespace panum
