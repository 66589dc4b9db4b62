#include "sessions/statistics/estimate.hpp"

#include <boost/math/distributions/students_t.hpp>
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

double t_95(double degrees_of_freedom) {
  return boost::math::quantile(boost::math::students_t(degrees_of_freedom), 0.975);
}

Estimate estimate_mean(std::span<const double> values, Rng rng) {
  const auto count = static_cast<double>(values.size());
  const double error = standard_deviation(values) / std::sqrt(count);
  const double reach = error * t_95(std::max(1.0, count - 1));
  Estimate estimate{
      .value = mean(values), .draws = std::vector<double>(Estimate::draw_count), .has_interval = count > 1};
  for (double& draw : estimate.draws) draw = estimate.value + reach / 1.96 * rng.normal();
  estimate.exact_interval = {.low = estimate.value - reach, .high = estimate.value + reach};
  return estimate;
}

Estimate estimate_median(std::vector<double> values, Rng rng) {
  // The rank of the true median among the values is binomial.
  const double sd_of_rank = 0.5 / std::sqrt(static_cast<double>(values.size()));
  const auto at = [&](double z) { return quantile(values, std::clamp(0.5 + z * sd_of_rank, 0.0, 1.0)); };
  const double z_95 = 1.96 + sd_of_rank * 2;
  Estimate estimate{.value = median(values),
                    .draws = std::vector<double>(Estimate::draw_count),
                    .exact_interval = Range{at(-z_95), at(z_95)},
                    .has_interval = values.size() > 1};
  const double error = (estimate.exact_interval->high - estimate.exact_interval->low) / 2 / 1.96;
  for (double& draw : estimate.draws) draw = estimate.value + error * rng.normal();
  return estimate;
}

Estimate estimate_rate(double rate, double trials) {
  const double successes = rate * trials;
  const double failures = trials - successes;
  return {.value = rate,
          .exact_interval = Range{successes > 0 ? boost::math::ibeta_inv(successes, failures + 1, 0.025) : 0,
                                  failures > 0 ? boost::math::ibeta_inv(successes + 1, failures, 0.975) : 1}};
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
