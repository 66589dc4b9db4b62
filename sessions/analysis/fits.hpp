#pragma once

#include <map>

#include "sessions/analysis/observations.hpp"

namespace panum {

struct FittedValue {
  /// The panel or condition that it belongs to; empty for the whole session.
  std::string condition;
  std::string name;
  double value = 0;
  std::optional<Range> interval;
};

struct Fits {
  std::vector<FittedValue> values;
  /// What could not be fitted, and what to be wary of.
  std::vector<std::string> notes;
  /// By panel.
  std::map<std::string, Psychometric> curves;

  void add(const std::string& condition, const PsychometricFit& fit);
};

/// Whatever suits the task: psychometric functions, vergence gains, or the noise on vergence.
Fits fit_observer(const Observations& trials, const AnalysisPlan& plan, double ipd_mm);

}  // namespace panum
