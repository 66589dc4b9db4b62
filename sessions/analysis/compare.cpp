#include "sessions/analysis/compare.hpp"

#include <tbb/parallel_for.h>

#include "engine/trial/senses.hpp"
#include "sessions/analysis/compared_models.hpp"
#include "sessions/analysis/predictions.hpp"
#include "sessions/store/queries.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

template <class T>
void append(std::vector<T>& to, const std::vector<T>& from) {
  to.insert(to.end(), from.begin(), from.end());
}

// One list of per-trial values for each participant who has any.
using PerTrial = std::vector<std::vector<double>>;

Estimate group_mean(const PerTrial& values, const PerTrial* minus = nullptr) {
  std::vector<Estimate> people;
  for (std::size_t p = 0; p < values.size(); ++p) {
    std::vector<double> own = values[p];
    for (std::size_t i = 0; minus != nullptr && i < own.size(); ++i) own[i] -= (*minus)[p][i];
    people.push_back(estimate_mean(own, Rng(p)));
  }
  return estimate_group(people, Rng(0, "group"));
}

struct Scores {
  PerTrial log_likelihoods;
  std::vector<Estimate> kappas;

  std::size_t add(const Observations& person, const AnalysisPlan& plan,
                  std::span<const Predictions> candidates, const Predictions* for_kappa = nullptr) {
    HeldOut scored = held_out(person, plan, candidates);
    log_likelihoods.push_back(std::move(scored.log_likelihoods));
    if (auto kappa = error_consistency(person, plan,
                                       for_kappa != nullptr ? *for_kappa : candidates[scored.best_candidate],
                                       Rng(kappas.size()))) {
      kappas.push_back(std::move(*kappa));
    }
    return scored.best_candidate;
  }
  [[nodiscard]] std::optional<Estimate> kappa() const {
    return kappas.empty() ? std::nullopt : std::optional(estimate_group(kappas, Rng(0, "group")));
  }
};

// Treats other answers as a model's repeats. `key` says which trials count as alike.
template <class KeyOf>
Predictions from_others(const Observations& person, const std::vector<const Observation*>& others,
                        const AnalysisPlan& plan, KeyOf key) {
  constexpr std::size_t most = 200;
  std::map<std::string, std::vector<const Observation*>> alike;
  for (const Observation* other : others) alike[key(*other)].push_back(other);
  Predictions predictions(person.size());
  for (std::size_t i = 0; i < person.size(); ++i) {
    const std::vector<const Observation*>& pool = alike[key(person[i])];
    for (std::size_t k = 0; k < pool.size(); k += pool.size() / most + 1) {
      if (pool[k] == &person[i]) continue;
      is_discrete(plan) ? predictions[i].responses.push_back(*pool[k]->response)
                        : predictions[i].numbers.push_back(*scored_number(plan, *pool[k]));
    }
  }
  return predictions;
}

std::vector<Ceiling> ceilings_of(const std::vector<Observations>& people, const AnalysisPlan& plan) {
  const auto same_trial = [](const Observation& trial) { return trial.trial_id; };
  const auto same_condition = [&](const Observation& trial) { return condition_of(trial, plan); };
  Scores within;
  Scores across;
  for (const Observations& person : people) {
    std::array<std::vector<const Observation*>, 2> own_and_others;
    for (const Observations& other : people) {
      for (const Observation& trial : other) own_and_others[&other == &person ? 0 : 1].push_back(&trial);
    }
    const Predictions other_pass = from_others(person, own_and_others[0], plan, same_trial);
    const auto is_repeated = [](const Prediction& p) { return !p.responses.empty() || !p.numbers.empty(); };
    if (2 * std::ranges::count_if(other_pass, is_repeated) > std::ssize(person)) {
      within.add(person, plan, {&other_pass, 1});
    }
    if (people.size() < 2) continue;
    const Predictions by_condition = from_others(person, own_and_others[1], plan, same_condition);
    const Predictions by_trial = from_others(person, own_and_others[1], plan, same_trial);
    across.add(person, plan, {&by_condition, 1}, &by_trial);
  }
  std::vector<Ceiling> ceilings;
  for (const auto& [name, scores] :
       {std::pair("their own other pass", &within), {"the other participants", &across}}) {
    if (!scores->log_likelihoods.empty()) {
      ceilings.push_back({name, group_mean(scores->log_likelihoods), scores->kappa()});
    }
  }
  return ceilings;
}

// Makes each model once for each version of the experiment.
class Replayer {
 public:
  Replayer(Seed seed, const Progress& progress) : seed_(seed), files_(model_files({}, progress)) {}

  // All of a person's sessions, end to end.
  Replayed operator()(const Participant& person, const std::vector<std::string>& models, std::size_t repeats,
                      const std::set<std::string>& kept) {
    Replayed whole;
    for (const Participant::Part& part : person.parts) {
      std::vector<Simulant>& made = simulants_[{part.study.experiment_hash(), models}];
      if (made.empty()) made = make_simulants(models, part.study, *files_);
      Replayed replayed = replay(part.file, part.dataset, part.study, made, {seed_, repeats}, kept);
      for (std::size_t k = 0; k < whole.predictions.size(); ++k) {
        append(whole.predictions[k], replayed.predictions[k]);
        append(whole.first_showings[k].trials, replayed.first_showings[k].trials);
        append(whole.first_showings[k].traces, replayed.first_showings[k].traces);
      }
      if (whole.predictions.empty()) whole = std::move(replayed);
    }
    return whole;
  }

 private:
  Seed seed_;
  std::shared_ptr<const Assets> files_;
  std::map<std::pair<Seed, std::vector<std::string>>, std::vector<Simulant>> simulants_;
};

Comparison start_comparison(const CompareRequest& request) {
  std::vector<std::string> notices;
  std::vector<Participant> people = read_participants(request.files, request.selection, notices);
  const Participant::Part& first = people.front().parts.front();
  std::optional<Trial> example;
  for_each_result(
      Database(first.file), first.dataset.session.id,
      [&](const Result& result) { return example = trial_of(result.trial), false; },
      first.dataset.trials.front().seq - 1);
  Comparison c{first.study,
               first.study.analysis_plan(),
               std::move(*example),
               {},
               std::move(notices),
               request.repeats,
               first.dataset.session.is_human(),
               first.dataset.session.is_imported()};
  c.people = std::move(people);
  if (c.plan.guess_setting == "unknown") {
    refuse(
        "these data do not show the proportion correct by chance; give it with --guess, as in --guess 0.25");
  }

  if (!c.of_people) {
    c.notices.insert(
        c.notices.begin(),
        "No person took part: the observers compared with the models here are simulated stand-ins.");
  }
  std::vector<std::string> unverified;
  for (const Participant& person : c.people) {
    if (std::ranges::count(person.sittings, unverified_timing, &Sitting::overrides) == 0) continue;
    unverified.push_back(
        fmt::format("{} ({} of {} frames late)", person.label(), person.late_frames, person.frames));
  }
  if (!unverified.empty()) {
    c.notices.push_back(fmt::format(
        "Timing was unverified for {}: frames were paced by the clock, and late ones voided no trial.",
        join(unverified, ", ")));
  }
  if (!c.plan.pooled.empty()) {
    c.notices.push_back(
        fmt::format("The curves pool over {}; --by keeps conditions apart.", join(c.plan.pooled, " and ")));
  }
  if (!request.selection.exclude.empty()) {
    c.notices.push_back("Left out on request: " + join(request.selection.exclude, ", ") + ".");
  }
  if (!request.selection.analysis.empty()) {
    c.notices.push_back("The analysis was changed after the data were stored: " +
                        join(request.selection.analysis, "; ") + ".");
  }
  if (c.of_people && c.study.apparatus().rig.stereo == Stereo::anaglyph &&
      (c.plan.log_response || c.plan.task == "farther")) {
    c.notices.emplace_back("This is a demonstration only: anaglyph ghosts give a reference for distance.");
  }
  const Phase& stimulus = c.example.shown.phases[main_phase(c.example.shown)];
  for (const LayerFacts& facts : facts_in(stimulus, c.example.task.first_setting())) {
    if (!facts.caveat.empty() && std::ranges::count(c.notices, facts.caveat) == 0)
      c.notices.push_back(facts.caveat);
  }
  return c;
}

// Curves and fits, from each participant's trials and from each model's showing of them.
void describe(Comparison& c, const std::vector<std::vector<Observations>>& model_trials) {
  std::vector<const Observations*> everyone;
  everyone.reserve(c.people.size());
  for (const Participant& person : c.people) everyone.push_back(&person.trials);
  const Binning binning(c.plan, everyone);
  c.binned = binning.active();
  AnalysisPlan for_models = c.plan;
  for_models.known_nonius_points = true;
  const std::size_t people = c.people.size();
  std::vector<Curves> curves((c.models.size() + 1) * people);
  tbb::parallel_for(std::size_t{0}, curves.size(), [&](std::size_t i) {
    const std::size_t p = i % people;
    curves[i] = i < people ? curves_of(c.people[p].trials, c.plan, binning, Rng(p))
                           : curves_of(model_trials[i / people - 1][p], for_models, binning, Rng(p));
  });
  tbb::parallel_for(std::size_t{0}, people + c.models.size(), [&](std::size_t i) {
    if (i < people) {
      c.people[i].fits = fit_observer(c.people[i].trials, c.plan, c.people[i].sessions[0].ipd_mm);
    } else {
      c.models[i - people].fits =
          fit_observer(c.models[i - people].trials, for_models, c.study.apparatus().viewing.ipd_mm);
    }
  });
  const auto group = [&](std::size_t row) {
    return group_curves(std::span(curves).subspan(row * people, people), Rng(0, "group"));
  };
  c.curves = group(0);
  for (std::size_t m = 0; m < c.models.size(); ++m) c.models[m].curves = group(m + 1);
}

}  // namespace

std::vector<const ModelResult*> Comparison::ranking() const {
  std::vector<const ModelResult*> ranked;
  for (const ModelResult& model : models) {
    if (chance) ranked.push_back(&model);
  }
  std::ranges::stable_sort(ranked, std::greater(),
                           [](const ModelResult* model) { return model->log_likelihood.value; });
  return ranked;
}

Comparison compare(const CompareRequest& request, const Progress& progress) {
  Comparison c = start_comparison(request);
  const std::vector<std::string>& typed =
      request.models.empty() ? c.study.experiment().analysis.models : request.models;
  if (typed.empty()) refuse("name the models to compare with --model; `panum list` shows them");
  const std::vector<ComparedModel> compared_models = models_to_compare(typed, request.fit);
  Replayer replay_person(request.seed, progress);
  std::set<std::string> unfitted;
  for (const ComparedModel& compared : compared_models) {
    if (compared.candidates.size() == 1) unfitted.insert(compared.candidates[0]);
  }
  c.models.resize(compared_models.size());
  std::vector<Scores> scores(compared_models.size());
  std::vector<std::vector<Observations>> model_trials(compared_models.size());
  std::vector<Observations> scorable;
  PerTrial chance;

  for (const Participant& person : c.people) {
    progress("replaying participants", model_trials[0].size(), c.people.size());
    Replayed whole = replay_person(person, all_candidates(compared_models), request.repeats, unfitted);
    Observations trials = person.trials;
    keep_scorable(trials, c.plan, whole.predictions);
    for (std::size_t m = 0, first = 0; m < compared_models.size();
         first += compared_models[m++].candidates.size()) {
      const std::size_t best =
          trials.empty()
              ? 0
              : scores[m].add(
                    trials, c.plan,
                    std::span(whole.predictions).subspan(first, compared_models[m].candidates.size()));
      // The winner of a fit is shown again, which spares holding every candidate's trials.
      const std::string& winner = compared_models[m].candidates[best];
      Dataset shown = std::move(unfitted.contains(winner)
                                    ? whole.first_showings[first + best]
                                    : replay_person(person, {winner}, 1, {winner}).first_showings[0]);
      ModelResult& model = c.models[m];
      model.label = compared_models[m].label;
      model.session = shown.session;
      model.fitted.push_back(compared_models[m].fitted[best]);
      append(model.trials, shown.trials);
      append(model.traces, shown.traces);
      model_trials[m].push_back(std::move(shown.trials));
    }
    if (trials.empty()) {
      c.notices.push_back(fmt::format(
          "{} has no response or measure to predict, and is left out of the ranking.", person.label()));
      continue;
    }
    chance.push_back(chance_log_likelihoods(trials, c.plan));
    scorable.push_back(std::move(trials));
  }
  progress("replaying participants", c.people.size(), c.people.size());
  describe(c, model_trials);
  if (scorable.empty()) return c;

  c.chance = group_mean(chance);
  c.ceilings = ceilings_of(scorable, c.plan);
  for (std::size_t m = 0; m < c.models.size(); ++m) {
    c.models[m].log_likelihood = group_mean(scores[m].log_likelihoods);
    c.models[m].above_chance = group_mean(scores[m].log_likelihoods, &chance);
    c.models[m].kappa = scores[m].kappa();
  }
  const PerTrial& best =
      scores[static_cast<std::size_t>(c.ranking().front() - c.models.data())].log_likelihoods;
  for (std::size_t m = 0; m < c.models.size(); ++m) {
    c.models[m].behind_best = group_mean(best, &scores[m].log_likelihoods);
  }
  return c;
}

}  // namespace panum
