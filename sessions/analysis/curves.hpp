#pragma once

#include <map>

#include "sessions/analysis/observations.hpp"

namespace panum {

struct CurvePoint {
  Estimate y;
  std::size_t trials = 0;
};

/// By panel, then by x.
using Curves = std::map<std::string, std::map<Value, CurvePoint>>;

/// Groups a finely sampled x into bins of about equal count, the same for every observer.
class Binning {
 public:
  Binning(const AnalysisPlan& plan, std::span<const Observations* const> observers);
  [[nodiscard]] Value x(const Observation& trial) const;
  [[nodiscard]] bool active() const { return !centre_by_top_.empty(); }

 private:
  std::string name_;
  std::map<double, double> centre_by_top_;
};

/// What one trial adds to a curve. For a model, `y` may be a probability.
struct Plotted {
  const Observation* trial = nullptr;
  double y = 0;
  /// For a gain, the point that a model states.
  std::optional<double> known_point;
};

Curves curves_of(const Observations& trials, const AnalysisPlan& plan, const Binning& binning,
                 const Rng& rng);
/// From a model's expectations.
Curves expected_curves(const std::vector<Plotted>& trials, const AnalysisPlan& plan, const Binning& binning);
/// Each point averages the observers who have it.
Curves group_curves(std::span<const Curves> observers, const Rng& rng);

}  // namespace panum
