// What `panum fit` reports for judgements of distance.
#include <algorithm>

#include "models/distance/fit.hpp"

namespace panum {

namespace {

constexpr std::size_t fewest_trials = 8;

void add_sigma(const std::string& condition, const SigmaFit& fit, DirectFit::Result& result) {
  result.values.push_back({condition, "sigma_half_deg", fit.sigma_half_deg, fit.interval});
  if (fit.on_bound) {
    result.notes.emplace_back(condition,
                              "a parameter ended at the limit of its range, so do not rely on this fit");
  }
}

DirectFit::Result fit_typed_distances(const DirectFit::Data& data) {
  std::vector<DistanceTrial> judged;
  std::vector<double> distances_cm;
  std::vector<double> reports_cm;
  for (const DirectFit::Trial& trial : data.trials) {
    if (!trial.quantities.contains("distance") || !trial.response.number()) continue;
    distances_cm.push_back(trial.quantities.at("distance"));
    reports_cm.push_back(*trial.response.number());
    judged.push_back({.distance_cm = distances_cm.back(), .report_cm = reports_cm.back()});
  }
  if (judged.empty() && !data.trials.empty()) {
    return {
        .notes = {{"", "sigma needs a target with fixate = true, or its column as distance in [analysis]"}}};
  }
  if (judged.size() < fewest_trials || std::ranges::min(distances_cm) == std::ranges::max(distances_cm)) {
    return {.notes = {{"", "sigma needs at least 8 answers, at two or more distances"}}};
  }
  DirectFit::Result result;
  for (const bool free_gain : {true, false}) {
    const std::string condition = free_gain ? "gain free" : "gain fixed at 1";
    const SigmaFit fit = fit_sigma(judged, data.ipd_mm / 10, free_gain, true, *data.range);
    add_sigma(condition, fit, result);
    result.values.push_back({condition, "response_noise", fit.response_noise});
    if (free_gain) result.values.push_back({condition, "gain", fit.gain});
  }
  const Line line = fit_line(distances_cm, reports_cm);
  result.values.push_back({"straight line", "slope", line.slope});
  result.values.push_back({"straight line", "intercept_cm", line.intercept});
  return result;
}

DirectFit::Result fit_intervals(const DirectFit::Data& data) {
  std::vector<IntervalTrial> judged;
  for (const auto& [quantities, response] : data.trials) {
    if (!quantities.contains("distance") || !quantities.contains("second_distance")) continue;
    judged.push_back({.first_cm = quantities.at("distance"),
                      .second_cm = quantities.at("second_distance"),
                      .second_farther = response.option() == "second"});
  }
  if (judged.size() < fewest_trials) {
    return {.notes = {{"",
                       "sigma needs at least 8 answers, and two targets with fixate = true, or their columns "
                       "as distance and second_distance in [analysis]"}}};
  }
  DirectFit::Result result;
  add_sigma("", fit_sigma(judged, data.ipd_mm / 10), result);
  return result;
}

}  // namespace

DirectFit::Result fit_vergence_noise(const DirectFit::Data& data) {
  return data.range ? fit_typed_distances(data) : fit_intervals(data);
}

}  // namespace panum
