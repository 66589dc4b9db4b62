#include "models/distance/fit.hpp"

#include <boost/math/tools/minima.hpp>
#include <map>

namespace panum {
namespace {

const Range log_sigma_range{std::log(0.05), std::log(5.0)};

// How often each report was given at each distance.
using Tally = std::map<double, std::map<double, double>>;

Tally tally(std::span<const DistanceTrial> trials, double report_step, double distance_step) {
  const auto rounded = [](double x, double step) {
    return step == 0 ? x : std::exp(std::round(std::log(x) / step) * step);
  };
  Tally counts;
  for (const DistanceTrial& trial : trials) {
    ++counts[rounded(trial.distance_cm, distance_step)][rounded(trial.report_cm, report_step)];
  }
  return counts;
}

double log_likelihood(const Tally& counts, const DistanceObserver& observer, const DistanceReport& report) {
  double total = 0;
  for (const auto& [distance_cm, reports] : counts) {
    const ReportDensity density(observer, distance_cm);
    for (const auto& [report_cm, count] : reports) total += count * density.log_density(report_cm, report);
  }
  return total;
}

// The first parameter is ln(sigma).
SigmaFit fit(const std::function<double(const std::vector<double>&)>& objective, std::vector<double> start,
             const std::vector<Range>& ranges, bool with_interval) {
  constexpr double tolerance = 2e-5;
  const Optimum best = maximise(objective, std::move(start), ranges, tolerance);
  SigmaFit result;
  result.sigma_half_deg = std::exp(best.at[0]);
  result.log_likelihood = best.value;
  if (ranges.size() > 1) {
    result.response_noise = std::exp(best.at[1]);
    result.gain = std::exp(best.at[2]);
  }
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const double margin = 1e-3 * (ranges[i].high - ranges[i].low);
    result.on_bound =
        result.on_bound || best.at[i] < ranges[i].low + margin || best.at[i] > ranges[i].high - margin;
  }
  if (with_interval) {
    const Range logs = profile_interval(objective, best, ranges, 0, 10 * tolerance);
    result.interval = {std::exp(logs.low), std::exp(logs.high)};
  }
  return result;
}

}  // namespace

double log_likelihood(std::span<const DistanceTrial> trials, const DistanceObserver& observer,
                      const DistanceReport& report) {
  return log_likelihood(tally(trials, 0, 0), observer, report);
}

SigmaFit fit_sigma(std::span<const DistanceTrial> trials, double ipd_cm, bool free_gain, bool with_interval,
                   Range answers_cm) {
  // Rounding long lists to 0.5%, and scattered distances to 2%, bounds the work and is far finer than any
  // noise.
  const double report_step = trials.size() > 1000 ? 0.005 : 0;
  Tally counts = tally(trials, report_step, 0);
  if (counts.size() > 50) counts = tally(trials, report_step, 0.02);
  const auto objective = [&](const std::vector<double>& at) {
    return log_likelihood(counts, {std::exp(at[0]), ipd_cm},
                          {.gain = std::exp(at[2]),
                           .noise = std::exp(at[1]),
                           .min_cm = answers_cm.low,
                           .max_cm = answers_cm.high});
  };
  const Range gains = free_gain ? Range{std::log(0.2), std::log(5.0)} : Range{};
  return fit(objective, {0, std::log(0.25), 0}, {log_sigma_range, {std::log(0.02), 0}, gains}, with_interval);
}

SigmaFit fit_sigma(std::span<const IntervalTrial> trials, double ipd_cm) {
  std::map<std::tuple<double, double, bool>, double> counts;
  for (const IntervalTrial& trial : trials) ++counts[{trial.first_cm, trial.second_cm, trial.second_farther}];
  const double lapse = DistanceReport().lapse;
  const auto objective = [&](const std::vector<double>& at) {
    double total = 0;
    for (const auto& [trial, count] : counts) {
      const auto [first_cm, second_cm, second_farther] = trial;
      const double second =
          DistanceObserver{std::exp(at[0]), ipd_cm}.chance_second_farther(first_cm, second_cm);
      total += count * std::log(lapse / 2 + (1 - lapse) * (second_farther ? second : 1 - second));
    }
    return total;
  };
  return fit(objective, {0}, {log_sigma_range}, true);
}

MeansFit fit_means(std::span<const DistanceTrial> means, DistanceObserver observer) {
  const auto error = [&](double log_sigma) {
    observer.sigma_half_deg = std::exp(log_sigma);
    double sum = 0;
    for (const DistanceTrial& mean : means) {
      sum += square(observer.peak_curve(mean.distance_cm) - mean.report_cm);
    }
    return std::sqrt(sum / static_cast<double>(means.size()));
  };
  const auto [log_sigma, rmse_cm] =
      boost::math::tools::brent_find_minima(error, log_sigma_range.low, log_sigma_range.high, 20);
  return {std::exp(log_sigma), rmse_cm};
}

}  // namespace panum
