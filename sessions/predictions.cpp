#include "sessions/predictions.hpp"

#include "models/distance/bayes_distance.hpp"

namespace panum {
namespace {

bool has_distance_likelihood(const std::string& model, const AnalysisPlan& plan) {
  return model == "bayes-distance" && !plan.distance.empty() &&
         (plan.task == "distance" || (plan.task == "farther" && !plan.second_distance.empty()));
}

Predictions distance_predictions(const Observations& person, const AnalysisPlan& plan,
                                 const Session& session) {
  Parameters parameters(parameters_of("bayes-distance"));
  for (const Parameter& parameter : parameters.table()) {
    parameters.set(parameter.name, session.params.at(parameter.name));
  }
  const DistanceObserver observer = distance_observer(parameters, session.ipd_mm);
  DistanceReport report = distance_report(parameters);
  // With no noise the 400 cells of the likelihood would be spikes.
  report = {report.gain, std::max(report.noise, 0.02), report.lapse, plan.range.low, plan.range.high};
  std::map<double, ReportDensity> densities;
  Predictions predictions(person.size());
  for (std::size_t i = 0; i < person.size(); ++i) {
    const double distance_cm = person[i].number(plan.distance).value();
    if (plan.task == "farther") {
      const double second = std::lerp(
          observer.chance_second_farther(distance_cm, person[i].number(plan.second_distance).value()), 0.5,
          report.lapse);
      predictions[i].probabilities = {{"first", 1 - second}, {"second", second}};
    } else if (const auto report_cm = scored_number(plan, person[i])) {
      predictions[i].log_density = densities.try_emplace(distance_cm, observer, distance_cm)
                                       .first->second.log_density(*report_cm, report);
    }
  }
  return predictions;
}

}  // namespace

bool predicts_exactly(const Simulant& model, const Study& study, const AnalysisPlan& plan) {
  return has_distance_likelihood(model.name, plan) || model.observer->is_exact(study.experiment().task.fixed);
}

Predictions predict(const Observations& person, const AnalysisPlan& plan,
                    std::span<const Dataset* const> repeats) {
  const Session& session = repeats.front()->session;
  if (has_distance_likelihood(to_text(session.params.at("model")), plan)) {
    return distance_predictions(person, plan, session);
  }
  Predictions predictions(person.size());
  for (const Dataset* repeat : repeats) {
    if (!std::ranges::equal(repeat->trials, person, {}, &Observation::trial_id, &Observation::trial_id)) {
      refuse("model {} did not complete the same trials as the observer that it followed", session.observer);
    }
    for (std::size_t i = 0; i < person.size(); ++i) {
      const Observation& trial = repeat->trials[i];
      Prediction& prediction = predictions[i];
      if (const auto number = is_discrete(plan) ? std::nullopt : scored_number(plan, trial)) {
        prediction.numbers.push_back(*number);
      }
      if (is_discrete(plan) && trial.response) prediction.responses.push_back(*trial.response);
      for (const std::string& option : plan.options) {
        if (const auto chance = trial.number(std::string(probability_prefix) + option)) {
          prediction.probabilities[option] += *chance / static_cast<double>(repeats.size());
        }
      }
    }
  }
  // Of two options, a model need give the chance of only one.
  for (Prediction& prediction : predictions) {
    if (plan.options.size() != 2 || prediction.probabilities.size() != 1) continue;
    const double other = 1 - prediction.probabilities.begin()->second;
    for (const std::string& option : plan.options) prediction.probabilities.emplace(option, other);
  }
  return predictions;
}

Replayed replay(const std::filesystem::path& file, const Dataset& person, const Study& study,
                const std::vector<Simulant>& models, SimulationOptions options, bool with_traces) {
  const AnalysisPlan plan = study.analysis_plan();
  options.needs_no_repeats = [&](const Simulant& model) { return predicts_exactly(model, study, plan); };
  const std::vector cohorts{plan_yoked(file, person.session, study, models, options)};
  std::vector<Dataset> datasets = simulate_in_memory(cohorts, with_traces);
  std::vector<std::vector<Dataset*>> repeats(models.size());
  for (std::size_t seat = 0; seat < datasets.size(); ++seat) {
    // The person may have gone on since they were read.
    datasets[seat].trials.resize(std::min(datasets[seat].trials.size(), person.trials.size()));
    datasets[seat].traces.resize(std::min(datasets[seat].traces.size(), person.trials.size()));
    repeats[cohorts[0].model_of_seat[seat]].push_back(&datasets[seat]);
  }
  Replayed replayed;
  for (const std::vector<Dataset*>& of_model : repeats) {
    replayed.predictions.push_back(predict(person.trials, plan, of_model));
    replayed.first_showings.push_back(std::move(*of_model.front()));
  }
  return replayed;
}

void keep_scorable(Observations& person, const AnalysisPlan& plan, std::span<Predictions> predictions) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < person.size(); ++i) {
    if (is_discrete(plan) ? !person[i].response : !scored_number(plan, person[i])) continue;
    std::swap(person[kept], person[i]);
    for (Predictions& of_model : predictions) std::swap(of_model[kept], of_model[i]);
    ++kept;
  }
  person.resize(kept);
  for (Predictions& of_model : predictions) of_model.resize(kept);
}

}  // namespace panum
