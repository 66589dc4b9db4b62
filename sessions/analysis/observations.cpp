#include "sessions/analysis/observations.hpp"

#include <algorithm>

#include "stimuli/base/text.hpp"

namespace panum {

namespace {

Values values_in(const Observation& trial, const std::vector<std::string>& columns) {
  Values values;
  for (const std::string& name : columns) {
    if (const auto found = trial.values.find(name); found != trial.values.end()) values.insert(*found);
  }
  return values;
}

}  // namespace

std::vector<double> column_where(const Observations& trials, const std::string& column, const Values& where) {
  std::vector<double> values;
  for (const Observation& trial : trials) {
    if (std::ranges::all_of(
            where, [&](const auto& entry) { return trial.values.at(entry.first) == entry.second; })) {
      values.push_back(trial.number(column).value());
    }
  }
  return values;
}

std::optional<double> y_of(const AnalysisPlan& plan, const Observation& trial) {
  if (plan.score == AnalysisPlan::Score::measure || !plan.measure.empty()) return trial.number(plan.measure);
  if (!trial.response) return std::nullopt;
  if (plan.score == AnalysisPlan::Score::response) return trial.response.number();
  if (!plan.option.empty()) return trial.response.option() == plan.option ? 1 : 0;
  if (!trial.answer) return std::nullopt;
  return trial.is_correct() ? 1 : 0;
}

std::string panel_of(const AnalysisPlan& plan, const Observation& trial) {
  return to_text(group_of(plan, trial));
}

Values group_of(const AnalysisPlan& plan, const Observation& trial) { return values_in(trial, plan.by); }

std::string condition_of(const AnalysisPlan& plan, const Observation& trial) {
  return to_text(values_in(trial, plan.condition_columns));
}

std::optional<double> quantity_of(const AnalysisPlan& plan, const Observation& trial,
                                  const std::string& name) {
  const auto found = trial.quantities.find(name);
  return found != trial.quantities.end() ? found->second : trial.number(plan.column_of(name));
}

}  // namespace panum
