#include "sessions/analysis/observations.hpp"

#include <algorithm>

#include "stimuli/base/text.hpp"

namespace panum {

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

std::string AnalysisPlan::y_label() const {
  if (score == Score::vergence) return "vergence / step";
  if (score == Score::measure) return measure;
  if (score == Score::response) return log_response ? "judged distance (cm)" : "response";
  return option.empty() ? "proportion correct" : fmt::format("proportion \"{}\"", option);
}

std::optional<double> AnalysisPlan::y(const Observation& trial) const {
  if (score == Score::measure) return trial.number(measure);
  if (!trial.response) return std::nullopt;
  if (score == Score::response) return parse_number(*trial.response);
  if (!option.empty()) return trial.response == option ? 1 : 0;
  if (!trial.answer) return std::nullopt;
  return trial.response == trial.answer ? 1 : 0;
}

std::string AnalysisPlan::panel(const Observation& trial) const {
  Values shared;
  for (const std::string& name : by) {
    if (const auto found = trial.values.find(name); found != trial.values.end()) shared.insert(*found);
  }
  return to_text(shared);
}

}  // namespace panum
