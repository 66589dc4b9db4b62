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
      is_discrete(plan) ? predictions[i].responses.push_back(*pool[k]->response.option())
                        : predictions[i].numbers.push_back(*scored_number(plan, *pool[k]));
    }
  }
  return predictions;
}

// An import does not say which trials were the very same, so it has no second pass and no kappa between
// people.
std::vector<Ceiling> ceilings_of(const std::vector<Observations>& people, const AnalysisPlan& plan,
                                 bool has_stimuli) {
  const auto same_trial = [](const Observation& trial) { return trial.trial_id; };
  const auto same_condition = [&](const Observation& trial) { return stratum_of(trial, plan); };
  Scores within;
  Scores across;
  for (const Observations& person : people) {
    std::array<std::vector<const Observation*>, 2> own_and_others;
    for (const Observations& other : people) {
      for (const Observation& trial : other) own_and_others[&other == &person ? 0 : 1].push_back(&trial);
    }
    const Predictions other_pass =
        has_stimuli ? from_others(person, own_and_others[0], plan, same_trial) : Predictions(person.size());
    const auto is_repeated = [](const Prediction& p) { return !p.responses.empty() || !p.numbers.empty(); };
    if (2 * std::ranges::count_if(other_pass, is_repeated) > std::ssize(person)) {
      within.add(person, plan, {&other_pass, 1});
    }
    if (people.size() < 2) continue;
    const Predictions by_condition = from_others(person, own_and_others[1], plan, same_condition);
    const Predictions by_trial =
        has_stimuli ? from_others(person, own_and_others[1], plan, same_trial) : Predictions(person.size());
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
class Yoker {
 public:
  Yoker(const Registry& registry, const Progress& progress)
      : registry_(registry), files_(model_files(registry, {}, progress)) {}

  // All of a person's sessions, end to end.
  YokedModels follow(const Participant& person, const std::vector<ModelRequest>& models,
                     const YokeOptions& options) {
    std::vector<std::string> labels;
    std::ranges::transform(models, std::back_inserter(labels), &ModelRequest::label);
    YokedModels whole;
    for (const SessionData& data : person.data) {
      std::vector<Simulant>& made = simulants_[{data.study.experiment_hash(), labels}];
      if (made.empty()) made = make_simulants(models, data.study, *files_, registry_);
      YokedModels yoked = yoke_models(data.file, data.dataset, data.study, made, options);
      for (std::size_t k = 0; k < whole.predictions.size(); ++k) {
        append(whole.predictions[k], yoked.predictions[k]);
        append(whole.first_showings[k].trials, yoked.first_showings[k].trials);
        append(whole.first_showings[k].traces, yoked.first_showings[k].traces);
      }
      if (whole.predictions.empty()) whole = std::move(yoked);
    }
    return whole;
  }

 private:
  const Registry& registry_;
  std::shared_ptr<const Assets> files_;
  std::map<std::pair<Seed, std::vector<std::string>>, std::vector<Simulant>> simulants_;
};

// Each import's scale is only as wide as its own answers.
AnalysisPlan plan_for_all(const std::vector<Participant>& people) {
  AnalysisPlan plan = people.front().data.front().study.analysis_plan();
  for (const Participant& person : people) {
    for (const SessionData& data : person.data) {
      const Range& range = data.study.analysis_plan().range;
      plan.range = {.low = std::min(plan.range.low, range.low),
                    .high = std::max(plan.range.high, range.high)};
    }
  }
  return plan;
}

Comparison start_comparison(const CompareRequest& request) {
  std::vector<std::string> notices;
  std::vector<Participant> people = read_participants(request.files, request.selection, notices);
  const SessionData& first = people.front().data.front();
  std::optional<Trial> example;
  for_each_result(
      Database(first.file), first.dataset.session.id,
      [&](const Result& result) {
        example = trial_of(result.trial);
        return false;
      },
      first.dataset.trials.front().seq - 1);
  Comparison c{.study = first.study,
               .plan = plan_for_all(people),
               .example = std::move(*example),
               .notices = std::move(notices),
               .showings = request.showings,
               .of_people = first.dataset.session.is_human(),
               .imported = !first.study.design().has_stimuli};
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
  const std::string& caveat = c.plan.task_type().analysis.anaglyph_caveat;
  if (c.of_people && c.study.apparatus().rig.stereo == Stereo::anaglyph && !caveat.empty())
    c.notices.push_back(caveat);
  const Phase& stimulus = c.example.shown.phases[main_phase(c.example.shown)];
  for (const LayerFacts& facts : facts_in(stimulus, c.example.task.first_setting())) {
    if (!facts.caveat.empty() && std::ranges::count(c.notices, facts.caveat) == 0)
      c.notices.push_back(facts.caveat);
  }
  return c;
}

// Curves and fits, from each participant's trials and from each model's showing of them.
void describe(Comparison& c, const std::vector<std::vector<Observations>>& model_trials,
              const Registry& registry) {
  std::vector<const Observations*> everyone;
  everyone.reserve(c.people.size());
  for (const Participant& person : c.people) everyone.push_back(&person.trials);
  const Binning binning(c.plan, everyone);
  c.binned = binning.active();
  AnalysisPlan for_models = c.plan;
  for_models.uses_known_points = true;
  const std::size_t people = c.people.size();
  std::vector<Curves> curves((c.models.size() + 1) * people);
  tbb::parallel_for(std::size_t{0}, curves.size(), [&](std::size_t i) {
    const std::size_t p = i % people;
    curves[i] = i < people ? curves_of(c.people[p].trials, c.plan, binning, Rng(p))
                           : curves_of(model_trials[i / people - 1][p], for_models, binning, Rng(p));
  });
  tbb::parallel_for(std::size_t{0}, people + c.models.size(), [&](std::size_t i) {
    if (i < people) {
      c.people[i].fits = fit_observer(c.people[i].trials, c.plan, c.people[i].sessions[0].ipd_mm, registry);
    } else {
      c.models[i - people].fits =
          fit_observer(c.models[i - people].trials, for_models, c.study.apparatus().viewing.ipd_mm, registry);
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

Comparison compare(const CompareRequest& request, const Registry& registry, const Progress& progress) {
  Comparison c = start_comparison(request);
  const std::vector<ModelRequest> asked =
      parse_models(request.models.empty() ? c.study.design().analysis.models : request.models);
  if (asked.empty()) refuse("name the models to compare with --model; `panum list` shows them");
  const std::vector<ComparedModel> compared =
      models_to_compare(asked, registry.resolve(asked, c.study.experiment().model_defaults), request.fit);
  const std::vector<ModelRequest> candidates = all_candidates(compared);
  YokeOptions options{.seed = request.seed, .showings = request.showings};
  std::vector<std::size_t> first_candidate{0};
  for (const ComparedModel& model : compared) {
    if (model.candidates.size() == 1) options.kept.insert(first_candidate.back());
    first_candidate.push_back(first_candidate.back() + model.candidates.size());
  }
  Yoker yoker(registry, progress);
  c.models.resize(compared.size());
  std::vector<Scores> scores(compared.size());
  std::vector<std::vector<Observations>> model_trials(compared.size());
  std::vector<Observations> scorable;
  PerTrial chance;

  for (const Participant& person : c.people) {
    progress("replaying participants", model_trials[0].size(), c.people.size());
    YokedModels whole = yoker.follow(person, candidates, options);
    Observations trials = person.trials;
    keep_scorable(trials, c.plan, whole.predictions);
    for (std::size_t m = 0; m < compared.size(); ++m) {
      const std::span own =
          std::span(whole.predictions).subspan(first_candidate[m], compared[m].candidates.size());
      const ComparedModel::Candidate& best =
          compared[m].candidates[trials.empty() ? 0 : scores[m].add(trials, c.plan, own)];
      // The winner of a fit is shown again, which spares holding every candidate's trials.
      Dataset shown = std::move(
          own.size() == 1
              ? whole.first_showings[first_candidate[m]]
              : yoker.follow(person, {best.request}, {.seed = request.seed, .showings = 1, .kept = {0}})
                    .first_showings[0]);
      ModelResult& model = c.models[m];
      model.label = compared[m].spec.label;
      model.sessions.push_back(shown.session);
      model.fitted.push_back(best.fitted);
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
  describe(c, model_trials, registry);
  if (scorable.empty()) return c;

  c.chance = group_mean(chance);
  c.ceilings = ceilings_of(scorable, c.plan, !c.imported);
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
