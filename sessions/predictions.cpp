#include "sessions/predictions.hpp"

#include "models/distance/bayes_distance.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

constexpr std::size_t max_candidates = 1000;

std::vector<Value> grid_for(const Parameter& parameter, const std::string& request) {
  struct Usual {
    std::string_view name;
    double low, high;
    int count;
  };
  static constexpr std::array<Usual, 8> usual{{{"sigma_half_deg", 0.2, 4, 32},
                                               {"gain", 0.5, 2, 15},
                                               {"response_noise", 0.05, 0.8, 9},
                                               {"semisaturation", 0.0075, 0.48, 7},
                                               {"other_eye_weight", 1.0 / 32, 2, 7},
                                               {"horizontal_gain_per_s", 1, 8, 7},
                                               {"judgement_noise_arcmin", 1.5, 24, 5},
                                               {"noise_sd", 0.1, 1.6, 5}}};
  std::vector<Value> values;
  if (const std::size_t equals = request.find('='); equals != std::string::npos) {
    for (const std::string& typed : split(request.substr(equals + 1), ',')) {
      values.push_back(parameter.parsed(trim(typed)));
    }
    return values;
  }
  if (!parameter.choices.empty()) return {parameter.choices.begin(), parameter.choices.end()};
  const auto* grid = std::ranges::find(usual, parameter.name, &Usual::name);
  if (grid == usual.end()) refuse("say which values to try, as in --fit {}=1,2,3", parameter.name);
  for (int i = 0; i < grid->count; ++i) {
    values.emplace_back(*parse_number(
        fmt::format("{:.3g}", grid->low * std::pow(grid->high / grid->low, i / (grid->count - 1.0)))));
  }
  return values;
}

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

std::vector<Contender> contenders_for(const std::vector<std::string>& models,
                                      const std::vector<std::string>& fit) {
  std::vector<Contender> contenders;
  contenders.reserve(models.size());
  for (const std::string& model : models) contenders.push_back({model, {model}, {{}}});
  for (const std::string& request : fit) {
    const std::string name = request.substr(0, request.find('='));
    std::vector<std::string> known;
    for (Contender& contender : contenders) {
      for (const Parameter& parameter : parameters_of(contender.label)) {
        if (known.emplace_back(parameter.name) != name) continue;
        const Contender before = std::exchange(contender, {contender.label, {}, {}});
        for (const Value& value :
             at_place("--fit " + request, [&] { return grid_for(parameter, request); })) {
          for (std::size_t i = 0; i < before.candidates.size(); ++i) {
            contender.candidates.push_back(with_parameter(before.candidates[i], name, value));
            contender.fitted.emplace_back(before.fitted[i])[name] = value;
          }
        }
        if (contender.candidates.size() > max_candidates) {
          refuse("--fit makes over {} settings of {}, which is the limit", max_candidates, contender.label);
        }
      }
    }
    if (std::ranges::count(known, name) == 0) refuse("--fit: {}", unknown_name("parameter", name, known));
  }
  return contenders;
}

std::vector<std::string> all_candidates(std::span<const Contender> contenders) {
  std::vector<std::string> all;
  for (const Contender& contender : contenders) {
    all.insert(all.end(), contender.candidates.begin(), contender.candidates.end());
  }
  return all;
}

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
