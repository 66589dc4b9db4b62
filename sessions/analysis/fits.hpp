#pragma once

#include <map>

#include "models/api/registry.hpp"
#include "sessions/analysis/observations.hpp"
#include "stimuli/base/json.hpp"

namespace panum {

struct Fits {
  std::vector<FittedValue> values;
  /// What could not be fitted, and what to be wary of.
  std::vector<std::string> notes;
  /// By panel.
  std::map<std::string, Psychometric> curves;

  void add(const std::string& condition, const PsychometricFit& fit);
};

/// A model's direct fit if one has this task; otherwise psychometric functions, gains or means.
Fits fit_observer(const Observations& trials, const AnalysisPlan& plan, double ipd_mm,
                  const Registry& registry);

/// One object for each condition.
Json to_json(const Fits& fits);
/// As NAME and NAME_ci95.
void put_estimate(Json& object, const std::string& name, const Estimate& estimate);

}  // namespace panum
