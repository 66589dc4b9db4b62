#include "sessions/analysis/predictions.hpp"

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

Predictor::Predictor(const Observations& person, const AnalysisPlan& plan, Session model,
                     std::size_t showings)
    : person_(person),
      plan_(plan),
      model_(std::move(model)),
      showings_(showings),
      predictions_(has_distance_likelihood(to_text(model_.params.at("model")), plan) ? 0 : person.size()) {}

void Predictor::add(std::size_t index, const Observation& trial) {
  if (index >= predictions_.size() || trial.trial_id != person_[index].trial_id) return;
  ++matched_;
  Prediction& prediction = predictions_[index];
  if (const auto number = is_discrete(plan_) ? std::nullopt : scored_number(plan_, trial)) {
    prediction.numbers.push_back(*number);
  }
  if (is_discrete(plan_) && trial.response) prediction.responses.push_back(*trial.response);
  for (const std::string& option : plan_.options) {
    if (const auto chance = trial.number(std::string(probability_prefix) + option)) {
      prediction.probabilities[option] += *chance / static_cast<double>(showings_);
    }
  }
}

Predictions Predictor::finish() {
  if (predictions_.size() < person_.size()) return distance_predictions(person_, plan_, model_);
  if (matched_ != showings_ * person_.size()) {
    refuse("model {} did not complete the same trials as the observer that it followed", model_.observer);
  }
  // Of two options, a model need give the chance of only one.
  for (Prediction& prediction : predictions_) {
    if (plan_.options.size() != 2 || prediction.probabilities.size() != 1) continue;
    const double other = 1 - prediction.probabilities.begin()->second;
    for (const std::string& option : plan_.options) prediction.probabilities.emplace(option, other);
  }
  return std::move(predictions_);
}

Replayed replay(const std::filesystem::path& file, const Dataset& person, const Study& study,
                const std::vector<Simulant>& models, SimulationOptions options,
                const std::set<std::string>& kept) {
  const AnalysisPlan plan = study.analysis_plan();
  options.needs_no_repeats = [&](const Simulant& model) {
    return has_distance_likelihood(model.name, plan) ||
           model.observer->is_exact(study.experiment().task.fixed);
  };
  const std::vector batches{plan_yoked(file, person.session, study, models, options)};
  const std::vector<std::size_t>& model_of_run = batches[0].model_of_run;
  Replayed replayed;
  std::vector<Predictor> predictors;
  for (std::size_t model = 0; model < models.size(); ++model) {
    const auto [first, last] = std::equal_range(model_of_run.begin(), model_of_run.end(), model);
    const Session& session = (batches[0].runs.begin() + (first - model_of_run.begin()))->session;
    predictors.emplace_back(person.trials, plan, session, last - first);
    replayed.first_showings.push_back({session, {}, {}, {}});
  }
  std::vector<std::size_t> done(model_of_run.size());
  visit_simulation(batches, [&](std::size_t run, Observation trial, const Outcome& outcome) {
    // The person may have gone on since they were read.
    if (outcome.status != status::ok || done[run] == person.trials.size()) return;
    const std::size_t model = model_of_run[run];
    predictors[model].add(done[run]++, trial);
    if ((run == 0 || model_of_run[run - 1] != model) && kept.contains(models[model].label)) {
      replayed.first_showings[model].add(std::move(trial), outcome, &study.experiment());
    }
  });
  for (Predictor& predictor : predictors) replayed.predictions.push_back(predictor.finish());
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
