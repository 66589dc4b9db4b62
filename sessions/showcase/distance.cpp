#include <fmt/ranges.h>

#include "models/distance/fit.hpp"
#include "sessions/analysis/dataset.hpp"
#include "sessions/showcase/histogram.hpp"
#include "sessions/showcase/reproduce.hpp"
#include "sessions/showcase/scenes.hpp"
#include "stimuli/base/statistics.hpp"

namespace panum {
namespace {

// For each sigma, the estimates at each distance, before any response noise.
std::vector<std::map<double, std::vector<double>>> simulate_estimates(
    const std::vector<double>& sigmas, const std::vector<double>& distances_cm, std::size_t repeats,
    const Progress& progress = no_progress) {
  std::vector<std::string> models;
  models.reserve(sigmas.size());
  for (const double sigma : sigmas) models.push_back(fmt::format("bayes-distance:sigma_half_deg={}", sigma));
  const std::vector<std::string> overrides{
      fmt::format("factors.distance_cm=[{}]", fmt::join(distances_cm, ",")),
      fmt::format("repeats={}", repeats), "practice=0"};
  std::vector<std::map<double, std::vector<double>>> estimates;
  for (const Dataset& dataset :
       simulate_shipped("convergence-distance", overrides, models, {}, false, progress)) {
    auto& by_distance = estimates.emplace_back();
    for (const Observation& trial : dataset.trials) {
      by_distance[*trial.number("distance_cm")].push_back(*trial.number("estimate_cm"));
    }
  }
  return estimates;
}

template <class Function>
Series curve(std::string name, std::size_t colour, Series::Style style, Range range, Function function) {
  Series series{std::move(name), style, colour, {}};
  for (int i = 0; i <= 150; ++i) {
    series.add(std::lerp(range.low, range.high, i / 150.0),
               function(std::lerp(range.low, range.high, i / 150.0)));
  }
  return series;
}

Series veridical(Range range) { return curve("true distance", 7, Series::dashed, range, std::identity()); }

Claim add_densities(Page& page, const Progress& progress) {
  const DistanceObserver observer;
  Panel posteriors{"Posterior, given the true angle", "distance (cm)", "density"};
  Panel trials{"Estimates over trials", "estimate (cm)", "density"};
  std::vector<double> spreads;
  bool nearer = true;
  const auto estimates = simulate_estimates({observer.sigma_half_deg}, {20, 40, 60, 80, 100}, 4000, progress);
  for (const auto& entry : estimates[0]) {
    const double distance_cm = entry.first;
    const std::size_t colour = spreads.size() + 1;
    posteriors.series.push_back(
        curve(fmt::format("{} cm", distance_cm), colour, Series::line, {5, 150},
              [&](double d) { return observer.posterior(d, observer.angle(distance_cm)); }));
    trials.series.push_back(histogram("", colour, entry.second, {5, 110}, 70));
    trials.series.push_back(curve("", colour, Series::line, {5, 110},
                                  [&](double r) { return observer.density(r, distance_cm); }));
    spreads.push_back(standard_deviation(entry.second));
    nearer = nearer && median(entry.second) < distance_cm;
  }
  page.figure({"densities",
               "With noise of 1.25 degrees on half the vergence angle. On the right, simulated trials "
               "(steps) beside the exact density.",
               2,
               {posteriors, trials}});
  return {.kind = Claim::Kind::of_source,
          .claim = "Estimates spread out, and fall short, as distance grows",
          .measured =
              fmt::format("SD {:.1f} cm at 20 cm and {:.1f} cm at 100 cm", spreads.front(), spreads.back()),
          .criterion = "the SD rises at each step, and every median is too near",
          .holds = nearer && std::ranges::is_sorted(spreads)};
}

Claim add_underestimation(Page& page, const Progress& progress) {
  const std::vector<double> sigmas{0.25, 0.5, 1, 1.25, 2};
  const auto estimates = simulate_estimates(sigmas, {20, 30, 40, 60, 80, 100}, 1000, progress);
  Panel panel{"", "distance (cm)", "estimate (cm)", {veridical({15, 100})}};
  std::vector<double> at_a_metre;
  for (std::size_t i = 0; i < sigmas.size(); ++i) {
    panel.series.push_back(curve(fmt::format("sigma {} deg", sigmas[i]), i + 1, Series::line, {15, 100},
                                 [&](double d) { return DistanceObserver{sigmas[i]}.peak_curve(d); }));
    Series& medians = panel.series.emplace_back(Series{"", Series::points, i + 1, {}});
    for (const auto& [distance_cm, values] : estimates[i]) medians.add(distance_cm, median(values));
    at_a_metre.push_back(medians.data.back().y);
  }
  page.figure({"underestimation",
               "Lines are the peak curve, with no noise drawn. Points are medians of simulated trials.",
               1,
               {panel}});
  return {.kind = Claim::Kind::of_source,
          .claim = "More vergence noise gives more underestimation",
          .measured = fmt::format("100 cm is judged as {:.0f} cm for sigma {}", fmt::join(at_a_metre, ", "),
                                  fmt::join(sigmas, ", ")),
          .criterion = "it falls at each step, from under 100 cm",
          .holds = std::ranges::is_sorted(at_a_metre, std::greater()) && at_a_metre.front() < 100};
}

Claim add_priors(const std::vector<double>& distances_cm, const std::string& objects, Page& page,
                 const Progress& progress) {
  std::vector<double> learned_cm;
  const auto estimates = simulate_estimates({DistanceObserver().sigma_half_deg}, distances_cm, 1, progress);
  for (const auto& entry : estimates[0]) {
    learned_cm.insert(learned_cm.end(), entry.second.begin(), entry.second.end());
  }
  page.figure(
      {"priors",
       fmt::format(
           "Distances along {} rays into 200 random scenes of {}, and the observer's estimates of them.",
           distances_cm.size(), objects),
       1,
       {{"",
         "distance (cm)",
         "density",
         {histogram("true prior", 0, distances_cm, {0, 400}, 80),
          histogram("learned prior", 2, learned_cm, {0, 400}, 80)}}}});
  const auto quartiles = [](const std::vector<double>& v) {
    return fmt::format("{:.0f}, {:.0f}, {:.0f}", quantile(v, 0.25), median(v), quantile(v, 0.75));
  };
  return {.kind = Claim::Kind::of_source,
          .claim = "The observer would learn a biased prior",
          .measured = fmt::format("quartiles {} cm, learned as {} cm", quartiles(distances_cm),
                                  quartiles(learned_cm)),
          .criterion = "the median is over 10% too near",
          .holds = median(learned_cm) < 0.9 * median(distances_cm)};
}

}  // namespace

Claim add_viguier_fit(Page& page) {
  const MeansFit fit = fit_means(viguier_means);
  Series people{"people (Viguier et al. 2001)", Series::points, 0, {}};
  std::vector<double> distances_cm;
  for (const DistanceTrial& mean : viguier_means) {
    people.add(distances_cm.emplace_back(mean.distance_cm), mean.report_cm);
  }
  Series simulated{"simulated trials (mean)", Series::points, 2, {}};
  const auto estimates = simulate_estimates({fit.sigma_half_deg}, distances_cm, 400);
  for (const auto& [distance_cm, values] : estimates[0]) {
    simulated.add(distance_cm, estimate_mean(values, Rng(0)));
  }
  const Series peak = curve("peak curve", 1, Series::line, {15, 85},
                            [&](double d) { return DistanceObserver{fit.sigma_half_deg}.peak_curve(d); });
  const std::string measured =
      fmt::format("sigma {:.3f} deg, RMS error {:.2f} cm", fit.sigma_half_deg, fit.rmse_cm);
  page.figure(
      {"viguier",
       "The five group means of Viguier, Clement and Trotter (2001, Perception 30:115-124), as listed in "
       "Scarfe and Hibbard's code, and the observer's peak curve fitted to them: " +
           measured + ". Five means do not single this model out.",
       1,
       {{"", "distance (cm)", "judged distance (cm)", {veridical({15, 85}), peak, simulated, people}}}});
  return {.kind = Claim::Kind::of_source,
          .claim = "Viguier's means imply noise of about 1.25 degrees",
          .measured = measured,
          .criterion = "within 0.05 deg",
          .holds = std::abs(fit.sigma_half_deg - 1.25) < 0.05};
}

std::vector<Claim> reproduce_distance(const ReproduceOptions& options, Page& page, const Progress& progress) {
  const std::vector<double> distances_cm =
      sample_scene_distances(options.meshes.empty() ? cast_at_spheres() : cast_at_meshes(options.meshes), 1);
  if (distances_cm.size() < 100) {
    refuse("only {} rays hit the meshes, which is too few for a prior", distances_cm.size());
  }
  return {add_densities(page, progress), add_underestimation(page, progress), add_viguier_fit(page),
          add_priors(distances_cm, options.meshes.empty() ? "spheres" : "your meshes", page, progress)};
}

}  // namespace panum
