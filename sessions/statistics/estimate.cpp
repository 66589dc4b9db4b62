#include "sessions/statistics/estimate.hpp"

#include "stimuli/base/statistics.hpp"

namespace panum {
namespace {

// Marsaglia and Tsang (2000).
double draw_gamma(double shape, Rng& rng) {
  const double boost = shape < 1 ? std::pow(rng.uniform(), 1 / shape) : 1;
  const double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
  while (true) {
    const double z = rng.normal();
    const double v = std::pow(1 + z / std::sqrt(9 * d), 3);
    if (v > 0 && std::log(rng.uniform()) < z * z / 2 + d - d * v + d * std::log(v)) return boost * d * v;
  }
}

}  // namespace

Range Estimate::interval() const {
  return {std::min(value, quantile(draws, 0.025)), std::max(value, quantile(draws, 0.975))};
}

Estimate estimate_mean(std::span<const double> values, Rng rng) {
  const auto count = static_cast<double>(values.size());
  Estimate estimate{mean(values), std::vector<double>(Estimate::draw_count)};
  // With this many, resampled means are normal.
  const bool many = values.size() > 500;
  const double error = standard_deviation(values) / std::sqrt(count);
  for (double& draw : estimate.draws) {
    if (many) draw = estimate.value + error * rng.normal();
    for (std::size_t i = 0; !many && i < values.size(); ++i) draw += values[rng.below(values.size())] / count;
  }
  return estimate;
}

Estimate estimate_share(double successes, double trials, Rng rng) {
  Estimate estimate{successes / trials, std::vector<double>(Estimate::draw_count)};
  for (double& draw : estimate.draws) {
    const double some = draw_gamma(successes + 0.5, rng);
    draw = some / (some + draw_gamma(trials - successes + 0.5, rng));
  }
  return estimate;
}

Estimate estimate_group(std::span<const Estimate> participants, Rng rng) {
  if (participants.size() == 1) return participants[0];
  const auto count = static_cast<double>(participants.size());
  Estimate group{0, std::vector<double>(Estimate::draw_count)};
  for (const Estimate& participant : participants) {
    group.value += participant.value / count;
    for (double& draw : group.draws) {
      const Estimate& drawn = participants[rng.below(participants.size())];
      draw += drawn.draws[rng.below(Estimate::draw_count)] / count;
    }
  }
  return group;
}

}  // namespace panum
