#include "sessions/statistics/estimate.hpp"

#include <boost/math/special_functions/beta.hpp>
#include <boost/random/beta_distribution.hpp>

#include "stimuli/base/statistics.hpp"

namespace panum {
namespace {

// Boost's distributions, unlike the standard library's, are the same on every system.
struct RandomBits {
  using result_type = std::uint32_t;
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT32_MAX; }
  result_type operator()() { return static_cast<result_type>(rng.below(std::size_t{1} << 32)); }

  Rng rng;
};

}  // namespace

Range Estimate::interval() const {
  const Range central =
      exact_interval ? *exact_interval : Range{quantile(draws, 0.025), quantile(draws, 0.975)};
  return {std::min(value, central.low), std::max(value, central.high)};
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

Estimate estimate_proportion(double successes, double trials, Rng rng) {
  Estimate estimate{successes / trials, std::vector<double>(Estimate::draw_count)};
  const boost::random::beta_distribution<> jeffreys(successes + 0.5, trials - successes + 0.5);
  RandomBits bits{rng};
  for (double& draw : estimate.draws) draw = jeffreys(bits);
  estimate.exact_interval = {.low = boost::math::ibeta_inv(jeffreys.alpha(), jeffreys.beta(), 0.025),
                             .high = boost::math::ibeta_inv(jeffreys.alpha(), jeffreys.beta(), 0.975)};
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
