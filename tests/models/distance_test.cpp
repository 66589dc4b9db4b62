// Expected values are for eyes 6.5 cm apart and sigma 1.25 deg, from an independent computation.
#include <tbb/parallel_for.h>

#include "engine/tasks/task_types.hpp"
#include "engine/trial/feasibility.hpp"
#include "models/distance/fit.hpp"
#include "sessions/analysis/fits.hpp"
#include "sessions/showcase/scenes.hpp"
#include "stimuli/base/gaussian.hpp"
#include "stimuli/base/statistics.hpp"
#include "stimuli/base/text.hpp"
#include "stimuli/layers/layer_types.hpp"
#include "tests/support/testing.hpp"

namespace panum::testing {
namespace {

const DistanceObserver observer;

struct Row {
  double distance_cm, theta_deg, peak, mean, sd, median, mode, posterior_median, x_left_px;
};
constexpr std::array<Row, 6> by_distance{
    {{20, 9.22989, 19.3095, 19.624, 2.645, 19.3095, 18.739, 20.0000, 130.000},
     {30, 6.18293, 27.8729, 28.733, 5.505, 27.8729, 26.402, 30.0000, 43.333},
     {40, 4.64508, 35.4387, 37.003, 8.752, 35.4377, 32.833, 39.9986, 0.000},
     {60, 3.10049, 47.6673, 50.157, 13.756, 47.5629, 42.762, 59.8013, -43.333},
     {80, 2.32636, 56.7357, 58.669, 15.896, 56.0813, 49.952, 78.3429, -65.000},
     {100, 1.86146, 63.5444, 63.988, 16.606, 61.8728, 55.356, 94.5599, -78.000}}};

struct Spread {
  double mean = 0, median = 0, mode = 0;
};

Spread spread_of_estimates(double distance_cm) {
  constexpr double step_cm = 0.001;
  Spread spread;
  double below = 0;
  double highest = 0;
  for (int step = 0; step * step_cm < observer.estimate(0); ++step) {
    const double cm = (step + 0.5) * step_cm;
    const double share = observer.density(cm, distance_cm) * step_cm;
    spread.mean += share * cm;
    if (below < 0.5) spread.median = cm;
    if (share > highest) spread.mode = cm;
    below += share;
    highest = std::max(highest, share);
  }
  return spread;
}

Placement place_disc(double distance_cm, std::optional<double> arm_deg = {}) {
  const Layer disc = make_layer("disc", {{"distance_cm", distance_cm}});
  return disc.type->place({disc, disc.values, {1001, 1001, {0.25, 0.25}, 400, 65, arm_deg}, 0, 0, {}});
}

double x_left_px(double distance_cm, std::optional<double> arm_deg = {}) {
  return place_disc(distance_cm, arm_deg).apertures[left_eye].centre_px.x - 500;
}

double estimate_by(Estimator estimator, double distance_cm) {
  return DistanceObserver{1.25, 6.5, estimator}.peak_curve(distance_cm);
}

std::vector<DistanceTrial> judged(const Dataset& dataset) {
  std::vector<DistanceTrial> trials;
  for (const Observation& trial : dataset.trials) {
    trials.push_back({*trial.number("distance_cm"), *trial.response.number()});
  }
  return trials;
}

}  // namespace

TEST_CASE("the observer's curves, and where the disc is drawn, match an independent computation",
          "[distance]") {
  for (const Row& row : by_distance) {
    CHECK_NEAR(degrees(observer.angle(row.distance_cm)), row.theta_deg, 1e-5);
    CHECK_NEAR(observer.peak_curve(row.distance_cm), row.peak, 0.001);
    const Spread spread = spread_of_estimates(row.distance_cm);
    CHECK_NEAR(spread.mean, row.mean, 0.01);
    CHECK_NEAR(spread.median, row.median, 0.001);
    CHECK_NEAR(spread.mode, row.mode, 0.01);
    CHECK_NEAR(estimate_by(Estimator::median, row.distance_cm), row.posterior_median, 0.001);
    CHECK_NEAR(x_left_px(row.distance_cm), row.x_left_px, 0.01);
  }
}

TEST_CASE("100,000 simulated trials at each distance have the computed mean and SD", "[distance][slow]") {
  for (const Row& row : by_distance) {
    const Study study = study_of(fmt::format(R"(repeats = 100000
      phase = [{{ duration_ms = 20, layer = [{{ type = "disc", distance_cm = {}, fixate = true }}] }}]
      task.type = "distance")",
                                             row.distance_cm));
    const std::vector<double> estimates =
        column_where(run_models(study, {"bayes-distance"})[0].trials, "estimate_cm", {});
    CHECK_NEAR(mean(estimates), row.mean, 0.25);
    CHECK_NEAR(standard_deviation(estimates), row.sd, 0.25);
  }
}

TEST_CASE("estimators, densities and geometry match an independent computation", "[distance]") {
  CHECK_NEAR(observer.estimate(0), 105.3203, 0.001);
  const double measured = AngleNoise{observer.angle(80), observer.sigma()}.quantile(0.1);
  CHECK_NEAR(degrees(measured), 0.90786, 1e-5);
  CHECK_NEAR(observer.estimate(measured), 81.6789, 0.001);
  CHECK_NEAR(estimate_by(Estimator::likelihood, 80), 80, 0.001);
  CHECK_NEAR(estimate_by(Estimator::log_peak, 80), 64.8214, 0.001);
  CHECK_NEAR(estimate_by(Estimator::exponential_prior, 80), 68.4101, 0.001);
  CHECK_NEAR(observer.posterior(80, observer.angle(80)), 0.00957084, 1e-7);
  CHECK_NEAR(observer.density(60, 80), 0.02213533, 1e-7);
  const DistanceObserver authors{1};
  CHECK_NEAR(authors.posterior(43.319708, authors.measurement_for(43.319708)), 0.03532870, 1e-7);
  for (const auto& [distance_cm, report_cm, expected] :
       {std::tuple(20, 21, -2.4566), {40, 35, -3.1515}, {80, 56, -3.8187}, {100, 300, -11.5485}}) {
    CHECK_NEAR(ReportDensity(observer, distance_cm).log_density(report_cm, {}), expected, 0.001);
  }
  CHECK_NEAR(observer.chance_second_farther(40, 50), 0.69945, 1e-4);
  CHECK_NEAR(observer.chance_second_farther(80, 100), 0.59442, 1e-4);
  CHECK_NEAR(x_left_px(20, 4), 146.453, 0.01);
  CHECK_NEAR(x_left_px(80, 4), -46.750, 0.01);
  CHECK_NEAR(place_disc(20).demand_deg, 9.170, 0.001);
  CHECK_NEAR(place_disc(100).demand_deg, -5.567, 0.001);
}

TEST_CASE("reports made from known quantiles have the computed likelihood and fits", "[distance]") {
  std::vector<DistanceTrial> trials;
  double sum_cm = 0;
  for (const double distance_cm : {25, 30, 40, 50, 60, 80, 100}) {
    for (int i = 0; i < 40; ++i) {
      const double estimate_cm = observer.estimate(
          AngleNoise{observer.angle(distance_cm), observer.sigma()}.quantile((i + 0.5) / 40));
      sum_cm +=
          trials
              .emplace_back(DistanceTrial{
                  distance_cm, estimate_cm * std::exp(0.15 * normal_quantile((17 * i % 40 + 0.5) / 40))})
              .report_cm;
    }
  }
  CHECK_NEAR(sum_cm, 12390.10, 0.01);
  CHECK_NEAR(log_likelihood(trials, observer, {}), -1064.216, 0.01);
  const SigmaFit fixed = fit_sigma(trials, 6.5, false);
  CHECK_NEAR(fixed.sigma_half_deg, 1.261, 0.005);
  CHECK_NEAR(fixed.response_noise, 0.134, 0.005);
  const SigmaFit free = fit_sigma(trials, 6.5, true);
  CHECK_NEAR(free.sigma_half_deg, 1.270, 0.005);
  CHECK_NEAR(free.response_noise, 0.133, 0.005);
  CHECK_NEAR(free.gain, 1.003, 0.005);
  CHECK(free.interval.high - free.interval.low > fixed.interval.high - fixed.interval.low);
  CHECK(!fixed.on_bound);
  for (DistanceTrial& trial : trials) trial.report_cm = trial.distance_cm;
  CHECK(fit_sigma(trials, 6.5, false, false).on_bound);
}

TEST_CASE("300 default sessions give sigma back, and 95% intervals cover it", "[distance][slow]") {
  const std::vector<Dataset> sessions =
      run_models(Study::from_files("convergence-distance"), {"bayes-distance"}, {1, 300, true});
  std::vector<double> ratios(sessions.size());
  std::vector<double> covered(sessions.size());
  tbb::parallel_for(std::size_t{0}, sessions.size(), [&](std::size_t i) {
    const SigmaFit fit = fit_sigma(judged(sessions[i]), 6.5, false);
    ratios[i] = fit.sigma_half_deg / 1.25;
    covered[i] = fit.interval.low <= 1.25 && 1.25 <= fit.interval.high ? 1 : 0;
  });
  CHECK_NEAR(mean(ratios), 1, 0.015);
  CHECK_NEAR(standard_deviation(ratios), 0.044, 0.01);
  CHECK_NEAR(mean(covered), 0.95, 0.03);
}

TEST_CASE("Viguier's means give 1.219 degrees, and do not single out the model", "[distance]") {
  const MeansFit fit = fit_means(viguier_means);
  CHECK_NEAR(fit.sigma_half_deg, 1.219, 0.005);
  CHECK_NEAR(fit.rmse_cm, 1.91, 0.01);
  const MeansFit other = fit_means(viguier_means, {1, 6.5, Estimator::exponential_prior});
  CHECK_NEAR(other.sigma_half_deg, 2.377, 0.005);
  CHECK_NEAR(other.rmse_cm, 1.16, 0.01);
}

TEST_CASE("scenes of spheres give the known prior, and the observer learns a nearer one", "[distance]") {
  const std::vector<double> sampled = sample_scene_distances(cast_at_spheres(), 1);
  std::vector<double> learned;
  learned.reserve(sampled.size());
  Rng rng(2);
  for (const double distance_cm : sampled) {
    learned.push_back(
        observer.estimate(AngleNoise{observer.angle(distance_cm), observer.sigma()}.quantile(rng.uniform())));
  }
  for (const auto& [share, true_cm, learned_cm] :
       {std::tuple(0.25, 48.77, 38.77), {0.5, 89.31, 55.11}, {0.75, 158.63, 73.25}}) {
    CHECK_NEAR(quantile(sampled, share), true_cm, 0.15 * true_cm);
    CHECK_NEAR(quantile(learned, share), learned_cm, 0.15 * learned_cm);
    const auto exact_cm = [](double p) {
      return scene_nearest_cm - scene_mean_free_path_cm * std::log1p(-p);
    };
    CHECK_NEAR(exact_cm(share), true_cm, 0.05);
    const auto share_below = [&](double estimate_cm) {
      double total = 0;
      for (int i = 0; i < 4000; ++i) {
        total += 1 - AngleNoise{observer.angle(exact_cm((i + 0.5) / 4000)), observer.sigma()}.cdf(
                         observer.measurement_for(estimate_cm));
      }
      return total / 4000;
    };
    CHECK(share_below(learned_cm - 0.05) < share);
    CHECK(share_below(learned_cm + 0.05) > share);
  }
}

TEST_CASE("two intervals measure sigma, and an adjustment to the same distance shows no bias", "[distance]") {
  const Study intervals = Study::from_files("convergence-two-intervals", {"repeats=400"});
  const Fits fits = fit_observer(run_models(intervals, {"bayes-distance:sigma_half_deg=0.8"})[0].trials,
                                 intervals.analysis_plan(), 65, standard_models());
  CHECK_NEAR(fits.values.at(0).value, 0.8, 0.08);

  const Dataset adjusted =
      run_models(Study::from_files("convergence-adjustment", {"repeats=1000", "factors.distance_cm=[50]"}),
                 {"bayes-distance"})[0];
  std::map<double, std::vector<double>> settings;
  for (const Observation& trial : adjusted.trials) {
    settings[*trial.number("ratio")].push_back(*trial.response.number());
  }
  CHECK_NEAR(median(settings[1]), 50, 2.5);  // three standard errors
  CHECK(median(settings[0.5]) < 25);
  CHECK(median(settings[2]) > 100);
}

TEST_CASE("a slow onset drifts from the last distance, and changes nothing for the observer", "[distance]") {
  const Study study = Study::from_files("convergence-distance-ramp", {"practice=0"});
  Schedule schedule(study.experiment(), {});
  const Trial first = *schedule.next_trial();
  schedule.record({});
  const Trial second = *schedule.next_trial();
  const Layer& patch = second.shown.phases[0].layers[0];
  CHECK_NEAR(patch.at(0, 0).number("distance_cm"),
             std::get<double>(first.answer_key.factors.at("distance_cm")), 1e-9);
  CHECK_NEAR(patch.at(30, 0).number("distance_cm"),
             std::get<double>(second.answer_key.factors.at("distance_cm")), 1e-9);
  const std::vector<std::string> model{"bayes-distance"};
  const Dataset stepped =
      run_models(Study::from_files("convergence-distance", {"practice=0", "repeats=6"}), model)[0];
  CHECK(column_where(run_models(study, model)[0].trials, "estimate_cm", {}) ==
        column_where(stepped.trials, "estimate_cm", {}));
}

TEST_CASE("a convergence target warns beyond 6 degrees, and is refused beyond 12 or nearer than 15 cm",
          "[distance]") {
  const auto findings = [](double distance_cm, double screen_mm) {
    Rig rig = reference_apparatus().rig;
    rig.distance_mm = screen_mm;
    return examine(
        Renderer({0, 0, {{"p", 100, "", {make_layer("disc", {{"distance_cm", distance_cm}})}}}}, {rig, 65}),
        no_question());
  };
  CHECK(findings(100, 400).empty());
  CHECK(findings(20, 400).at(0).kind == Finding::warning);
  CHECK(findings(17, 400).at(0).kind == Finding::cannot_fuse);
  CHECK(findings(14, 150).at(0).kind == Finding::cannot_fuse);
}

}  // namespace panum::testing
