#include "sessions/analysis/fits.hpp"

#include "models/distance/fit.hpp"
#include "sessions/analysis/curves.hpp"
#include "sessions/statistics/guess_rate.hpp"
#include "stimuli/base/statistics.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

constexpr std::size_t fewest_distance_trials = 8;

std::string within(const std::string& condition, const std::string& note) {
  return condition.empty() ? note : condition + ": " + note;
}

void add_sigma(const std::string& condition, const SigmaFit& fit, Fits& fits) {
  fits.values.push_back({condition, "sigma_half_deg", fit.sigma_half_deg, fit.interval});
  if (fit.on_bound) {
    fits.notes.push_back(
        within(condition, "a parameter ended at the limit of its range, so do not rely on this fit"));
  }
}

// Sigma comes from how answers change with distance, so distances are never taken apart.
std::map<std::string, Observations> distance_panels(const Observations& trials, AnalysisPlan plan) {
  std::erase(plan.by, plan.distance);
  std::erase(plan.by, plan.second_distance);
  std::map<std::string, Observations> panels;
  for (const Observation& trial : trials) panels[plan.panel(trial)].push_back(trial);
  return panels;
}

void fit_typed_distances(const Observations& trials, const AnalysisPlan& plan, const std::string& panel,
                         double ipd_mm, Fits& fits) {
  std::vector<DistanceTrial> judged;
  std::vector<double> distances;
  std::vector<double> reports;
  for (const Observation& trial : trials) {
    if (!trial.number(plan.distance) || !plan.y(trial)) continue;
    judged.push_back(
        {distances.emplace_back(*trial.number(plan.distance)), reports.emplace_back(*plan.y(trial))});
  }
  if (judged.size() < fewest_distance_trials || standard_deviation(distances) == 0) {
    fits.notes.push_back(within(panel, "sigma needs at least 8 answers, at two or more distances"));
    return;
  }
  for (const bool free_gain : {true, false}) {
    const std::string condition = within(panel, free_gain ? "gain free" : "gain fixed at 1");
    const SigmaFit fit = fit_sigma(judged, ipd_mm / 10, free_gain);
    add_sigma(condition, fit, fits);
    fits.values.push_back({condition, "response_noise", fit.response_noise, {}});
    if (free_gain) fits.values.push_back({condition, "gain", fit.gain, {}});
  }
  const Line line = fit_line(distances, reports);
  fits.values.push_back({within(panel, "straight line"), "slope", line.slope, {}});
  fits.values.push_back({within(panel, "straight line"), "intercept_cm", line.intercept, {}});
}

void fit_intervals(const Observations& trials, const AnalysisPlan& plan, const std::string& panel,
                   double ipd_mm, Fits& fits) {
  std::vector<IntervalTrial> judged;
  for (const Observation& trial : trials) {
    const auto first_cm = trial.number(plan.distance);
    const auto second_cm = trial.number(plan.second_distance);
    if (first_cm && second_cm) judged.push_back({*first_cm, *second_cm, trial.response == "second"});
  }
  if (judged.size() < fewest_distance_trials) {
    fits.notes.push_back(
        within(panel, "sigma needs at least 8 answers, and distance and second_distance in [analysis]"));
    return;
  }
  add_sigma(panel, fit_sigma(judged, ipd_mm / 10), fits);
}

void fit_shares(const Observations& trials, const AnalysisPlan& plan, Fits& fits) {
  std::map<std::string, std::vector<Level>> panels;
  for (const Observation& trial : trials) {
    if (trial.number(plan.x) && plan.y(trial)) {
      panels[plan.panel(trial)].push_back({*trial.number(plan.x), *plan.y(trial), 1});
    }
  }
  PsychometricOptions options{.sigmoid = plan.sigmoid, .log_x = plan.log_x, .guess = plan.guess};
  if (plan.guess_setting.empty() && plan.option.empty() && plan.task != "yes_no") {
    options.guess = 1.0 / static_cast<double>(plan.options.size());
  }
  for (auto& [panel, levels] : panels) {
    if (plan.guess_setting == "unknown" && !falls_to_nearly_zero(levels)) {
      fits.add(panel, {.failure = std::string(guess_request)});
    } else {
      fits.add(panel, fit_psychometric(std::move(levels), options));
    }
  }
}

// The plotted values themselves, and each relative to the reference.
void list_points(const Observations& trials, const AnalysisPlan& plan, Fits& fits) {
  const std::array observers{&trials};
  const Binning binning(plan, observers);
  const Curves curves = curves_of(trials, plan, binning, Rng(0));
  const auto label = [&](const std::string& panel, const Value& x) {
    return (panel.empty() ? "" : panel + ", ") + (plan.x.empty() ? "" : plan.x + " = ") + to_text(x);
  };
  const bool vergence = plan.score == AnalysisPlan::Score::vergence;
  for (const auto& [panel, points] : curves) {
    const auto reference = plan.reference ? points.find(*plan.reference) : points.end();
    for (const auto& [x, point] : points) {
      fits.values.push_back({label(panel, x), vergence ? "vergence_per_step" : plan.y_label(), point.y.value,
                             point.y.interval()});
      if (reference == points.end() || x == reference->first || !reference->second.y.excludes(0)) continue;
      const Estimate gain = combine(point.y, reference->second.y, std::divides());
      fits.values.push_back({label(panel, x), "relative_gain", gain.value, gain.interval()});
    }
  }
  for (const Observation& trial : trials) {
    const auto panel = curves.find(plan.panel(trial));
    if (!vergence || (panel != curves.end() && panel->second.contains(binning.x(trial)))) continue;
    const std::string note =
        within(label(plan.panel(trial), binning.x(trial)),
               "too few answers, or none that changed with the offset, to place the nonius point");
    if (std::ranges::count(fits.notes, note) == 0) fits.notes.push_back(note);
  }
}

}  // namespace

void Fits::add(const std::string& condition, const PsychometricFit& fit) {
  for (const std::string& warning : fit.warnings) notes.push_back(within(condition, warning));
  if (!fit.failure.empty()) {
    notes.push_back(within(condition, "no psychometric fit: " + fit.failure));
    return;
  }
  curves[condition] = fit.curve;
  values.push_back({condition, "threshold", fit.threshold.value, fit.threshold.interval()});
  values.push_back(
      {condition, fit.curve.in_logs() ? "width_ln" : "width", fit.width.value, fit.width.interval()});
  for (const auto& [name, value] : {std::pair("lapse", fit.curve.lapse),
                                    {"guess", fit.curve.guess},
                                    {"eta", fit.eta},
                                    {"deviance", fit.deviance},
                                    {"deviance_p", fit.deviance_p}}) {
    values.push_back({condition, name, value, {}});
  }
}

Fits fit_observer(const Observations& trials, const AnalysisPlan& plan, double ipd_mm) {
  Fits fits;
  if (plan.task == "distance" && plan.score == AnalysisPlan::Score::response) {
    for (const auto& [panel, members] : distance_panels(trials, plan)) {
      fit_typed_distances(members, plan, panel, ipd_mm, fits);
    }
  } else if (plan.task == "farther") {
    // Groups here are often just pairs of distances, which one sigma should explain together.
    const auto panels = distance_panels(trials, plan);
    if (panels.size() > 1) fit_intervals(trials, plan, "all trials", ipd_mm, fits);
    for (const auto& [panel, members] : panels) fit_intervals(members, plan, panel, ipd_mm, fits);
  } else if (plan.score == AnalysisPlan::Score::share) {
    fit_shares(trials, plan, fits);
  }
  if (fits.values.empty()) list_points(trials, plan, fits);
  if (!plan.pooled.empty()) {
    fits.notes.push_back(
        fmt::format("this pools over {}; --by keeps conditions apart", join(plan.pooled, " and ")));
  }
  return fits;
}

}  // namespace panum
