#include <tbb/parallel_for.h>

#include "sessions/analysis/scoring.hpp"
#include "stimuli/base/json.hpp"
#include "stimuli/base/statistics.hpp"
#include "tests/support/testing.hpp"

namespace panum::testing {
namespace {

std::vector<Level> sampled(const Psychometric& truth, int trials, Rng rng, double wander = 0) {
  std::vector<Level> levels;
  for (const double x : {1, 2, 3, 4, 5, 6, 7, 8, 9}) {
    Level& level = levels.emplace_back(Level{x, 0, static_cast<double>(trials)});
    const double chance = truth.chance(x + wander * rng.normal());
    for (int i = 0; i < trials; ++i) level.successes += rng.chance(chance) ? 1 : 0;
  }
  return levels;
}

AnalysisPlan two_options() {
  AnalysisPlan plan;
  plan.task = "choice";
  plan.options = {"a", "b"};
  plan.condition_columns = {"level"};
  return plan;
}

// Seven levels from chance to certainty, in blocks.
Observations observer_at_seven_levels(Rng rng, std::size_t count = 14'000) {
  Observations trials;
  for (std::size_t i = 0; i < count; ++i) {
    trials.push_back({.seq = i,
                      .block = i / 7,
                      .response = rng.chance(0.5 + static_cast<double>(i % 7) / 12) ? "a" : "b",
                      .answer = "a",
                      .values = {{"level", static_cast<double>(i % 7)}}});
  }
  return trials;
}

Predictions as_predictions(const Observations& other) {
  Predictions predictions(other.size());
  for (std::size_t i = 0; i < other.size(); ++i) predictions[i].responses = {*other[i].response.option()};
  return predictions;
}

}  // namespace

TEST_CASE("each sigmoid's parameters are recovered", "[analysis]") {
  for (const Psychometric& truth : {Psychometric{Sigmoid::norm, false, 5, 4, 0.03, 0.5},
                                    {Sigmoid::logistic, false, 4, 3, 0.05, 0.1},
                                    {Sigmoid::weibull, false, 4, 1.2, 0.02, 0.25}}) {
    const PsychometricFit fit = fit_psychometric(sampled(truth, 20'000, Rng(1)), {truth.sigmoid});
    CHECK_NEAR(fit.curve.threshold / truth.threshold, 1, 0.02);
    CHECK_NEAR(fit.curve.width / truth.width, 1, 0.05);
    CHECK_NEAR(fit.curve.lapse, truth.lapse, 0.01);
    CHECK_NEAR(fit.curve.guess, truth.guess, 0.01);
    CHECK(fit.eta < 0.02);
    CHECK(fit.warnings.empty());
  }
}

TEST_CASE("95% intervals on the threshold cover 92 to 98% of the time", "[analysis]") {
  // A steady observer, fitted with and without overdispersion; and one whose threshold wanders between
  // levels.
  for (const auto& [wander, overdispersion] : {std::pair(0.0, true), {0.0, false}, {0.5, true}}) {
    std::vector<double> covered(1000);
    const PsychometricOptions options{Sigmoid::norm, false, 0.5, {}, overdispersion};
    tbb::parallel_for(std::size_t{0}, covered.size(), [&, wander = wander](std::size_t i) {
      Rng rng(i, "truth");
      const Psychometric truth{Sigmoid::norm,        false, rng.uniform(4, 6), rng.uniform(3, 6),
                               rng.uniform(0, 0.06), 0.5};
      covered[i] =
          fit_psychometric(sampled(truth, 30, Rng(i), wander), options).threshold.excludes(truth.threshold)
              ? 0
              : 1;
    });
    CHECK_NEAR(mean(covered), 0.95, 0.03);
  }
}

TEST_CASE("95% intervals on a mean and on a share cover 92 to 98% of the time", "[analysis]") {
  double means = 0;
  double shares = 0;
  for (Seed seed = 0; seed < 500; ++seed) {
    Rng rng(seed, "data");
    std::vector<double> values(40);
    for (double& value : values) value = rng.normal();
    means += estimate_mean(values, Rng(seed)).excludes(0) ? 0 : 1;
    shares += estimate_proportion(
                  static_cast<double>(std::ranges::count_if(values, [](double v) { return v < 0.6745; })), 40,
                  Rng(seed))
                      .excludes(0.75)
                  ? 0
                  : 1;
  }
  CHECK_NEAR(means / 500, 0.95, 0.03);
  CHECK_NEAR(shares / 500, 0.95, 0.03);
}

TEST_CASE("blocks that scatter show as overdispersion and a poor fit", "[analysis]") {
  std::vector<Level> levels = sampled({Sigmoid::norm, false, 3.5, 4, 0, 0}, 200, Rng(1));
  for (const Level& level : sampled({Sigmoid::norm, false, 6.5, 4, 0, 0}, 200, Rng(2))) {
    levels.push_back(level);
  }
  const PsychometricFit fit = fit_psychometric(levels, {});
  CHECK(fit.eta > 0.25);
  CHECK(fit.deviance_p < 1e-6);
  CHECK(!fit.threshold.excludes(5));
}

TEST_CASE("data that hold no curve get a plain reason, and scant data a wide interval", "[analysis]") {
  const auto failure = [](const std::vector<Level>& levels) { return fit_psychometric(levels, {}).failure; };
  CHECK(failure({}).starts_with("there are no trials"));
  CHECK(failure({{1, 10, 10}, {2, 10, 10}}).starts_with("every trial was a success"));
  CHECK(failure({{1, 5, 10}, {1, 7, 10}}).starts_with("only one level"));
  CHECK(failure({{1, 0, 1}, {2, 1, 1}}).starts_with("2 trials are too few"));
  CHECK(failure({{1, 19, 20}, {2, 10, 20}, {3, 1, 20}}).starts_with("successes fall"));
  const PsychometricFit scant = fit_psychometric({{1, 2, 4}, {2, 4, 4}}, {Sigmoid::norm, false, 0.5});
  CHECK(scant.threshold.interval().high - scant.threshold.interval().low > 1);
  CHECK(!scant.warnings.empty());
}

TEST_CASE("fits agree with a brute-force posterior, and with psignifit's", "[analysis]") {
  for (const Json& c :
       cases_in("psychometric.json", {"psychometric/fits.json", "psychometric/fits_with_intervals.json"})) {
    INFO(c["name"].dump());
    std::vector<Level> levels;
    for (const auto& [x, successes, trials] : c["data"].get<std::vector<std::array<double, 3>>>()) {
      levels.push_back({x, successes, trials});
    }
    PsychometricOptions options{sigmoid_named(c["sigmoid"].get<std::string>())};
    if (c["experiment"] == "2AFC") options.guess = 0.5;
    if (c.contains("fixed")) options.lapse = c["fixed"]["lambda"].get<double>();
    const PsychometricFit fit = fit_psychometric(levels, options);
    // The project's own cases give their tolerances. psignifit's carry its numerical error too.
    const double mode_tolerance = c.value("mode_tolerance", 0.02);
    const double interval_tolerance = c.value("interval_tolerance", 0.05);
    for (const auto& [what, estimate] :
         {std::pair<std::string, Estimate>("threshold", fit.threshold), {"width", fit.width}}) {
      CHECK_NEAR(estimate.value / c["expected_map"][what].get<double>(), 1, mode_tolerance);
      if (!c.contains(what + "_ci95")) continue;
      const auto ends = c[what + "_ci95"].get<std::array<double, 2>>();
      CHECK_NEAR(estimate.interval().low, ends[0], interval_tolerance * (ends[1] - ends[0]));
      CHECK_NEAR(estimate.interval().high, ends[1], interval_tolerance * (ends[1] - ends[0]));
    }
    if (!c.contains("mode_tolerance")) continue;
    CHECK_NEAR(fit.curve.lapse, c["expected_map"]["lapse"].get<double>(), mode_tolerance);
    CHECK_NEAR(fit.curve.guess, c["expected_map"]["guess"].get<double>(), mode_tolerance);
    CHECK_NEAR(fit.eta, c["expected_map"]["eta"].get<double>(), mode_tolerance);
  }
}

TEST_CASE("kappa is zero for independent observers, one for twins, and negative for opposites",
          "[analysis]") {
  const Observations person = observer_at_seven_levels(Rng(1));
  const auto kappa = [&](const Observations& own, const Observations& other) {
    return *error_consistency(own, two_options(), as_predictions(other), Rng(0));
  };
  const Observations stranger = observer_at_seven_levels(Rng(2));
  CHECK_NEAR(kappa(person, stranger).value, 0, 0.025);  // three standard errors
  CHECK(!kappa(person, stranger).excludes(0));
  CHECK_NEAR(kappa(person, person).value, 1, 1e-9);
  Observations opposite = person;
  Observations pooled = person;
  for (Observation& trial : opposite) trial.response = trial.response == "a" ? "b" : "a";
  for (Observation& trial : pooled) trial.values["level"] = 0.0;
  CHECK(kappa(person, opposite).value < -0.3);
  CHECK(kappa(pooled, stranger).value > 0.1);
}

TEST_CASE("parameters are chosen without the trials that they are scored on", "[analysis]") {
  const Observations person = observer_at_seven_levels(Rng(1), 700);
  // Each candidate knows one block's answers, and guesses the rest.
  std::vector<Predictions> candidates(100,
                                      Predictions(person.size(), {{{"a", 0.5}, {"b", 0.5}}, {}, {}, {}}));
  for (const Observation& trial : person) {
    candidates[trial.block][trial.seq].probabilities = {{*trial.response.option(), 1}};
  }
  CHECK_NEAR(mean(held_out(person, two_options(), candidates).log_likelihoods), std::log(0.5), 1e-9);
  for (const Observation& trial : person) candidates[7][trial.seq].probabilities = {{"a", 0.75}, {"b", 0.25}};
  const HeldOut honest = held_out(person, two_options(), candidates);
  CHECK(honest.best_candidate == 7);
  CHECK_NEAR(mean(honest.log_likelihoods), 0.75 * std::log(0.75) + 0.25 * std::log(0.25), 0.05);
}

}  // namespace panum::testing
