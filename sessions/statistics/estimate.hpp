#pragma once

#include <optional>
#include <span>
#include <vector>

#include "stimuli/base/optimise.hpp"
#include "stimuli/base/random.hpp"

namespace panum {

/// A value, and draws of what else it might have been. Two observers' draws stay paired when they come from
/// the same Rng.
struct Estimate {
  static constexpr std::size_t draw_count = 1000;

  double value = 0;
  std::vector<double> draws;
  /// Where it is known without the draws.
  std::optional<Range> exact_interval;
  /// One value says nothing of its own scatter.
  bool has_interval = true;

  /// The central 95%.
  [[nodiscard]] Range interval() const;
  [[nodiscard]] std::optional<Range> known_interval() const {
    return has_interval ? std::optional(interval()) : std::nullopt;
  }
  [[nodiscard]] bool excludes(double x) const { return interval().low > x || interval().high < x; }
};

/// The standard errors on each side of a 95% interval.
double t_95(double degrees_of_freedom);

/// With Student's interval.
Estimate estimate_mean(std::span<const double> values, Rng rng);
/// With an interval between two ranks.
Estimate estimate_median(std::vector<double> values, Rng rng);
/// With Clopper and Pearson's interval, which is never too narrow, and no draws.
Estimate estimate_rate(double rate, double trials);
/// Draws from the Jeffreys posterior, which unlike resampling has a width when every trial is a success.
Estimate estimate_proportion(double successes, double trials, Rng rng);
/// The mean over participants. Resamples them, and then takes a draw of each one's own.
Estimate estimate_group(std::span<const Estimate> participants, Rng rng);

template <class Combine>
Estimate combine(const Estimate& a, const Estimate& b, Combine with) {
  Estimate combined{with(a.value, b.value), a.draws};
  for (std::size_t i = 0; i < combined.draws.size(); ++i) combined.draws[i] = with(a.draws[i], b.draws[i]);
  return combined;
}

}  // namespace panum
