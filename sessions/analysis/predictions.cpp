#include "sessions/analysis/predictions.hpp"

#include "engine/trial/senses.hpp"

namespace panum {

namespace {

bool is_true(const Values& facts, const char* name) {
  return facts.contains(name) && facts.at(name) == Value(true);
}

void note_lapses(const Values& facts, Prediction& prediction) {
  const bool is_stated = !prediction.probabilities.empty() || prediction.density;
  if (is_stated && facts.contains(model_fact::lapse_rate))
    prediction.lapse_rate = std::get<double>(facts.at(model_fact::lapse_rate));
  prediction.lapse_is_fixed = is_true(facts, model_fact::lapse_is_fixed);
}

std::optional<Prediction> predict_one(const Likelihood& likelihood, const SensedTrial& trial,
                                      const Response& response, const AnalysisPlan& plan) {
  Prediction prediction;
  if (is_discrete(plan)) {
    for (const std::string& option : plan.options) {
      const std::optional<double> probability = likelihood(trial.task, trial.senses, option);
      if (!probability) return std::nullopt;
      prediction.probabilities[option] = *probability;
    }
    prediction.probabilities = checked_probabilities(prediction.probabilities, plan.options);
    return prediction;
  }
  if (trial.task.kind() != AnswerKind::number || !response.number()) return std::nullopt;
  prediction.density = likelihood(trial.task, trial.senses, response);
  if (!prediction.density) return std::nullopt;
  if (!std::isfinite(*prediction.density) || *prediction.density < 0)
    refuse("the model's likelihood gave {}, which is no density", *prediction.density);
  return prediction;
}

std::vector<std::optional<Predictions>> predict_where_possible(const std::filesystem::path& file,
                                                               const Dataset& person,
                                                               const AnalysisPlan& plan,
                                                               const std::vector<Simulant>& models) {
  std::vector<std::optional<Predictions>> known(models.size());
  std::vector<SensedTrial> sensed;
  for (std::size_t m = 0; m < models.size() && !person.trials.empty(); ++m) {
    const ModelSpec& spec = models[m].spec;
    if (!spec.type->likelihood) continue;
    if (sensed.empty()) sensed = read_sensed_trials(Database(file), person);
    known[m] = at_place("model " + spec.label, [&] {
      return predict_by_likelihood(spec.type->likelihood(spec.parameters),
                                   scoring_facts(models[m], sensed.front().task), person.trials, sensed,
                                   plan);
    });
  }
  return known;
}

}  // namespace

std::vector<SensedTrial> read_sensed_trials(const Database& database, const Dataset& person) {
  std::vector<SensedTrial> sensed;
  for_each_result(database, person.session.id, [&](const Result& result) {
    if (sensed.size() == person.trials.size()) return false;
    if (result.seq != person.trials[sensed.size()].seq) return true;
    const Trial trial = trial_of(result.trial);
    sensed.push_back({.task = trial.task,
                      .senses = {.ipd_mm = person.session.ipd_mm,
                                 .fixated_distances_cm = fixated_distances_cm(trial.shown)}});
    return true;
  });
  return sensed;
}

std::optional<Predictions> predict_by_likelihood(const Likelihood& likelihood, const Values& facts,
                                                 const Observations& person,
                                                 const std::vector<SensedTrial>& sensed,
                                                 const AnalysisPlan& plan) {
  Predictions predictions;
  for (std::size_t i = 0; i < person.size(); ++i) {
    std::optional<Prediction> prediction = predict_one(likelihood, sensed.at(i), person[i].response, plan);
    if (!prediction) return std::nullopt;
    note_lapses(facts, *prediction);
    predictions.push_back(std::move(*prediction));
  }
  return predictions;
}

Predictor::Predictor(const Observations& person, const AnalysisPlan& plan, Session model,
                     std::size_t showings)
    : person_(person),
      plan_(plan),
      model_(std::move(model)),
      showings_(showings),
      predictions_(person.size()),
      with_probabilities_(person.size()) {}

void Predictor::add(std::size_t index, const Observation& trial) {
  if (index >= predictions_.size() || trial.trial_id != person_[index].trial_id) return;
  ++matched_;
  Prediction& prediction = predictions_[index];
  if (!is_discrete(plan_)) {
    if (const auto number = scored_number(plan_, trial)) prediction.numbers.push_back(*number);
    return;
  }
  if (const auto option = trial.response.option()) prediction.responses.push_back(*option);
  std::map<std::string, double> given;
  for (const std::string& option : plan_.options) {
    if (const auto probability = trial.number(std::string(probability_prefix) + option))
      given[option] = *probability;
  }
  if (given.empty()) return;
  ++with_probabilities_[index];
  for (const auto& [option, probability] : checked_probabilities(given, plan_.options)) {
    prediction.probabilities[option] += probability / static_cast<double>(showings_);
  }
}

Predictions Predictor::finish() {
  if (matched_ != showings_ * person_.size()) {
    refuse("model {} did not complete the same trials as the observer that it followed", model_.observer);
  }
  const bool is_exact = is_true(model_.facts, model_fact::is_exact);
  for (std::size_t i = 0; i < predictions_.size(); ++i) {
    Prediction& prediction = predictions_[i];
    // Probabilities from only some showings are not those of the model, so its answers are counted.
    if (with_probabilities_[i] < showings_) prediction.probabilities.clear();
    note_lapses(model_.facts, prediction);
    const bool always_answers_so =
        is_exact && prediction.probabilities.empty() && !prediction.responses.empty();
    if (always_answers_so) prediction.probabilities[prediction.responses.front()] = 1;
  }
  return std::move(predictions_);
}

YokedModels yoke_models(const std::filesystem::path& file, const Dataset& person, const Study& study,
                        const std::vector<Simulant>& models, const YokeOptions& options) {
  const AnalysisPlan& plan = study.analysis_plan();
  std::vector<std::optional<Predictions>> known = predict_where_possible(file, person, plan, models);
  const auto showings = [&](std::size_t model) -> std::size_t {
    if (known[model]) return options.kept.count(model);
    return models[model].is_exact() ? 1 : options.showings;
  };
  const std::vector batches{
      plan_yoked(file, person.session, study, models,
                 {.seed = options.seed, .observers = options.showings, .showings = showings})};
  const Batch& batch = batches.front();
  const auto is_first_of_model = [&](std::size_t run) {
    return run == 0 || batch.model_of_run[run - 1] != batch.model_of_run[run];
  };

  YokedModels yoked{.first_showings = std::vector<Dataset>(models.size())};
  std::map<std::size_t, Predictor> predictors;
  for (std::size_t run = 0; run < batch.runs.size(); ++run) {
    if (!is_first_of_model(run)) continue;
    const std::size_t model = batch.model_of_run[run];
    yoked.first_showings[model].session = batch.runs[run].session;
    if (!known[model])
      predictors.try_emplace(model, person.trials, plan, batch.runs[run].session, showings(model));
  }
  std::vector<std::size_t> done(batch.runs.size());
  visit_simulation(batches, [&](std::size_t run, Observation trial, Role role, const Outcome& outcome) {
    // The person may have gone on since they were read.
    if (!is_usable(role, outcome.fate) || done[run] == person.trials.size()) return;
    const std::size_t model = batch.model_of_run[run];
    if (!known[model]) predictors.at(model).add(done[run], trial);
    ++done[run];
    if (is_first_of_model(run) && options.kept.contains(model))
      yoked.first_showings[model].add(std::move(trial), role, outcome, &study.experiment());
  });
  for (std::size_t model = 0; model < models.size(); ++model) {
    yoked.predictions.push_back(known[model] ? std::move(*known[model]) : predictors.at(model).finish());
  }
  return yoked;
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
