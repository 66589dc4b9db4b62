#include <tbb/parallel_for.h>

#include "sessions/analysis/agreement.hpp"
#include "sessions/analysis/fold_fits.hpp"
#include "sessions/analysis/references.hpp"
#include "sessions/analysis/showings.hpp"
#include "sessions/statistics/least_squares.hpp"
#include "sessions/statistics/response_surface.hpp"
#include "sessions/statistics/verdict.hpp"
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

Eigen::ArrayXXf as_predictions(const Observations& other) {
  Eigen::ArrayXXf predictions = Eigen::ArrayXXf::Zero(std::ssize(other), 2);
  for (Eigen::Index i = 0; const Observation& trial : other) {
    predictions(i++, trial.response == "a" ? 0 : 1) = 1;
  }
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

TEST_CASE("95% intervals on the threshold cover 92 to 98% of the time", "[analysis][slow]") {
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
  const PsychometricOptions of_two{Sigmoid::norm, false, 0.5};
  CHECK(fit_psychometric({{1, 2, 4}, {2, 4, 4}}, of_two).failure.find("no better than chance") !=
        std::string::npos);
  CHECK(fit_psychometric({{1, 15, 40}, {2, 14, 40}}, of_two).failure.find("below chance") !=
        std::string::npos);
  const PsychometricFit scant = fit_psychometric({{1, 2, 4}, {2, 5, 5}}, of_two);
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
    return *error_consistency(ScoredTrials(own, two_options()), as_predictions(other), Rng(0));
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

TEST_CASE("fitting on the other folds does not make kappa negative", "[analysis]") {
  std::vector<double> plain;
  std::vector<double> corrected;
  for (Seed seed = 0; seed < 100; ++seed) {
    const Observations person = observer_at_seven_levels(Rng(seed), 140);
    const ScoredTrials scored(person, two_options());
    const Eigen::ArrayXXf answers = as_predictions(person);
    // The proportion at that level in the other folds, and noise that knows nothing of the person.
    Eigen::ArrayXXf fitted = 0.1F * as_predictions(observer_at_seven_levels(Rng(1000 + seed), 140));
    for (Eigen::Index i = 0; i < scored.size(); ++i) {
      for (Eigen::Index j = i % 7; j < scored.size(); j += 7) {
        if (scored.fold[j] != scored.fold[i]) fitted.row(i) += 0.9F / 16 * answers.row(j);
      }
    }
    plain.push_back(error_consistency(scored, fitted, Rng(0))->value);
    corrected.push_back(error_consistency(scored, fitted, Rng(0), true)->value);
    CHECK_NEAR(error_consistency(scored, answers, Rng(0), true)->value, 1, 0.25);
  }
  CHECK(mean(plain) < -0.03);
  CHECK_NEAR(mean(corrected), 0, 0.004);
}

TEST_CASE("parameters are chosen without the trials that they are scored on", "[analysis]") {
  const Observations person = observer_at_seven_levels(Rng(1), 700);
  const ScoredTrials scored(person, two_options());
  const Decision decision(Basis::probability, scored);
  const Places all = scored.some();
  // Its parameter is the probability that it gives to the responses of fold 2, which it knows.
  const auto outputs = [&](std::span<const double> places) -> Outputs {
    return (scored.fold == 2).select(Outputs::Constant(scored.size(), 1, probability_output(places[0])), 0);
  };
  const FoldFits fits =
      fit_folds({scored, decision, all, {{"peek", {1, 2}, std::sqrt(2)}}, {{0, 1}}, outputs});
  for (std::size_t fold = 0; fold < fits.size(); ++fold) {
    CHECK_NEAR(fits[fold].places[0], fold == 2 ? 0.5 : 1, 0.02);
  }
}

TEST_CASE("the references score what is known without and with the condition", "[analysis]") {
  const Observations person = observer_at_seven_levels(Rng(1));
  const ScoredTrials scored(person, two_options());
  const auto entropy = [](double p) { return p < 1 ? -p * std::log(p) - (1 - p) * std::log1p(-p) : 0; };
  double by_level = 0;
  for (int level = 0; level < 7; ++level) by_level += entropy(0.5 + level / 12.0) / 7;
  // Three standard errors.
  CHECK_NEAR(blind_scores(scored).mean(), -entropy(0.75), 0.012);
  CHECK_NEAR(descriptive_scores(scored).mean(), -by_level, 0.012);
}

TEST_CASE("a sampled log likelihood is unbiased, where that of a count of 20 is not", "[analysis]") {
  const Observations person = observer_at_seven_levels(Rng(1), 1);
  const ScoredTrials scored(person, two_options());
  const Decision decision(Basis::probability, scored);
  for (const double truth : {0.03, 0.1, 0.3, 0.5, 0.9}) {
    Rng rng(0, "showings");
    std::vector<double> logs;
    while (logs.size() < 4000) {
      Showings showings(scored, 0, 20);
      while (!showings.are_enough()) showings.add(rng.chance(truth) ? 1 : 0);
      logs.push_back(std::log(decision.likelihoods(showings.outputs(), {0}, {})[0]));
    }
    // The SD of one is at most 0.45, so this is three standard errors.
    CHECK_NEAR(mean(logs), std::log(truth), 0.022);
  }
}

TEST_CASE("a profile interval follows a narrow ridge across a flat likelihood", "[analysis]") {
  const auto log_likelihood = [](const std::vector<double>& at) {
    const double off_ridge = (at[1] - 2 * at[0]) / 0.1;
    return std::max(-60.0, -(square(at[0]) + square(off_ridge)) / 2);
  };
  const Range ends = profile_interval(log_likelihood, {{0, 0}, 0}, {{-4, 4}, {-9, 9}}, 0, 1e-7);
  CHECK_NEAR(ends.low, -1.96, 0.002);
  CHECK_NEAR(ends.high, 1.96, 0.002);
}

TEST_CASE("a response surface gives back any quadratic", "[analysis]") {
  Rng rng(0, "quadratic");
  for (std::size_t dimensions = 1; dimensions <= 6; ++dimensions) {
    const double twist = rng.normal();
    const auto quadratic = [&](const UnitPoint& at) {
      return 1 + square(at.front() - 0.3) + twist * at.front() * at.back();
    };
    const std::vector<UnitPoint> points = design_points(dimensions);
    Eigen::VectorXd values(points.size());
    std::ranges::transform(points, values.begin(), quadratic);
    UnitPoint at(dimensions);
    for (double& place : at) place = rng.uniform();
    for (const bool is_noisy : {false, true}) {
      CHECK_NEAR(ResponseSurface(points, is_noisy).weights(at).dot(values), quadratic(at), 1e-8);
    }
  }
}

TEST_CASE("intervals on a median and on a curve's parameter cover 92 to 98% of the time", "[analysis]") {
  double medians = 0;
  double slopes = 0;
  for (Seed seed = 0; seed < 1000; ++seed) {
    Rng rng(seed, "data");
    std::vector<double> skewed(30);
    for (double& value : skewed) value = std::exp(rng.normal());
    medians += estimate_median(skewed, rng).excludes(1) ? 0 : 1;
    const Eigen::VectorXd xs = Eigen::VectorXd::LinSpaced(5, 1, 5);
    std::vector<Replicates> data;
    for (const double x : xs) {
      Replicates& point = data.emplace_back();
      for (int i = 0; i < 15; ++i) {
        const double y = 2 * x + x * rng.normal();
        point = {point.count + 1, point.sum + y, point.sum_of_squares + square(y)};
      }
    }
    const auto line = [&](const Eigen::VectorXd& at) -> Eigen::VectorXd { return at[0] * xs; };
    slopes += fit_least_squares(data, line, {1.0}).parameters[0].excludes(2) ? 0 : 1;
  }
  CHECK_NEAR(medians / 1000, 0.95, 0.03);
  CHECK_NEAR(slopes / 1000, 0.95, 0.03);
}

TEST_CASE("two equally good models are seldom told apart, however skewed or few their scores", "[analysis]") {
  for (const Eigen::Index trials : {6, 20, 50, 400}) {
    double winners = 0;
    for (Seed seed = 0; seed < 1000; ++seed) {
      Rng rng(seed, "scores");
      Eigen::MatrixXd scores(trials, 4);
      for (auto row : scores.rowwise()) {
        // The first is the truth. The second is a little better on most trials, and far worse on a few.
        const bool is_rare = rng.chance(0.1);
        row << std::log(is_rare ? 0.1 : 0.9), std::log(is_rare ? 0.02 : 0.98), -2, -0.33;
      }
      const PersonScores person(scores);
      const Verdict verdict = decide(std::array{&person});
      winners += verdict.kind == Verdict::Kind::winner && verdict.best == 1 ? 1 : 0;
    }
    CHECK(winners <= 50);
  }
}

}  // namespace panum::testing
