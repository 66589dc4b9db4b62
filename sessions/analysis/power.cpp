#include "sessions/analysis/power.hpp"

#include <tbb/parallel_for.h>

#include <atomic>

#include "sessions/analysis/search.hpp"
#include "sessions/store/store.hpp"
#include "stimuli/base/io/files.hpp"

namespace panum {
namespace {

// What one simulated observer's first so many trials gave.
struct Analysed {
  Parameters truth;
  Fits fits;
  std::optional<PersonScores> scores;
};

struct SimulatedPerson {
  std::size_t model = 0;
  Parameters truth;
  Participant participant;
};

// People differ in whatever `compare` would fit to each of them.
ModelSpec one_of_the_population(const ComparedModel& model, double spread, Rng rng) {
  ModelSpec spec = model.spec;
  for (const std::string& name : model.free) {
    if (!spec.parameters.has(name)) continue;
    const Parameter& parameter = find_named(spec.type->parameters, name, "parameter");
    const FreeParameter free = free_parameter(parameter, spec.parameters.number(name));
    // A bias has no logarithm, so its SD is the spread times a tenth of its range.
    const double change = spread * rng.normal();
    const double value = free.range.low < 0 ? free.start + change * (free.range.high - free.range.low) / 10
                                            : free.start * std::exp(change);
    spec.parameters.set(name, std::clamp(value, parameter.min, parameter.max));
  }
  return spec;
}

std::vector<SimulatedPerson> simulate_people(const Study& study, const std::vector<ComparedModel>& models,
                                             const PowerRequest& request, const Assets& files,
                                             const std::filesystem::path& file, const Progress& progress) {
  std::vector<Simulant> typical;
  typical.reserve(models.size());
  for (const ComparedModel& model : models) typical.push_back(make_simulant(model.spec, study, files));
  std::vector<Batch> batches =
      plan_simulation(study, typical, {.seed = request.seed, .observers = request.observers}, progress);
  std::vector<SimulatedPerson> people;
  for (Batch& batch : batches) {
    for (std::size_t run = 0; run < batch.runs.size(); ++run) {
      const ComparedModel& model = models[batch.model_of_run[run]];
      const ModelSpec spec =
          one_of_the_population(model, request.spread, Rng(batch.runs[run].session.noise_seed, "person"));
      if (!model.free.empty()) batch.runs[run].observer = make_simulant(spec, study, files).observer;
      people.push_back({.model = batch.model_of_run[run], .truth = spec.parameters});
    }
  }
  {
    Store store(file, Store::Commits::at_the_end);
    store.keeps_gaze = false;
    simulate(batches, store, progress);
  }
  for (auto person = people.begin(); const Batch& batch : batches) {
    for (const SessionRun& run : batch.runs) {
      (person++)->participant.add(file, study,
                                  read_dataset(Database(file), run.session, study.analysis_plan()));
    }
  }
  return people;
}

Analysed analyse(const SimulatedPerson& person, std::size_t count, const std::vector<ComparedModel>& models,
                 const ReplayOptions& options) {
  const Participant& participant = person.participant;
  const AnalysisPlan& plan = participant.data.front().study.analysis_plan();
  const std::span trials = std::span(participant.trials).first(std::min(count, participant.trials.size()));
  Analysed analysed{.truth = person.truth,
                    .fits = fit_observer({trials.begin(), trials.end()}, plan, participant.sessions[0].ipd_mm,
                                         options.registry)};
  const ScoredTrials scored(trials, plan);
  if (scored.size() > 0) {
    analysed.scores = summarise(scored, fit_models(participant, scored, models, options));
  }
  return analysed;
}

Power::Studies run_studies(const std::vector<Analysed>& observers, Eigen::Index truth,
                           std::size_t participants, const PowerRequest& request) {
  std::vector<const PersonScores*> pool;
  for (const Analysed& observer : observers) {
    if (observer.scores) pool.push_back(&*observer.scores);
  }
  const std::size_t studies = participants == 1 ? pool.size() : request.studies;
  double right = 0;
  double undecided = 0;
  double wrong = 0;
  double ranked_first = 0;
  Rng rng(request.seed, "studies");
  for (std::size_t study = 0; study < studies && participants <= pool.size(); ++study) {
    if (participants > 1) rng.shuffle(pool);
    const Verdict verdict = decide(std::span(pool).subspan(participants == 1 ? study : 0, participants));
    if (verdict.best == truth) ++ranked_first;
    if (verdict.kind == Verdict::Kind::undecided) ++undecided;
    if (verdict.kind == Verdict::Kind::winner) ++(verdict.best == truth ? right : wrong);
  }
  // However many studies are drawn, they are worth only those that could share no observer.
  const double independent =
      std::min(static_cast<double>(observers.size()) / static_cast<double>(participants),
               static_cast<double>(std::max<std::size_t>(1, studies)));
  const auto all = static_cast<double>(std::max<std::size_t>(1, studies));
  const auto rate = [&](double count) { return estimate_rate(count / all, independent); };
  return {.right = rate(right),
          .undecided = rate(undecided),
          .wrong = rate(wrong),
          .none = rate(all - right - undecided - wrong),
          .ranked_first = rate(ranked_first)};
}

std::optional<Power::Size> smallest_in(const std::vector<Power::Studies>& all) {
  const auto cost = [](const Power::Size& size) {
    return std::pair(size.trials * size.participants, size.participants);
  };
  std::optional<Power::Size> smallest;
  for (const Power::Studies& candidate : all) {
    const bool is_enough = std::ranges::all_of(all, [&](const Power::Studies& studies) {
      return cost(studies.size) != cost(candidate.size) || studies.right.value >= Power::wanted;
    });
    if (is_enough && (!smallest || cost(candidate.size) < cost(*smallest))) smallest = candidate.size;
  }
  return smallest;
}

void choose_participants(PowerRequest& request) {
  if (request.participants.empty()) {
    for (std::size_t size = 1; size <= 8 && 2 * size <= request.observers; size *= 2) {
      request.participants.push_back(size);
    }
  }
  for (const std::size_t participants : request.participants) {
    if (participants == 0 || 2 * participants > request.observers) {
      refuse("a study of {} participants needs --observers {} or more to be drawn from", participants,
             std::max<std::size_t>(2, 2 * participants));
    }
  }
}

void choose_trials(const std::vector<SimulatedPerson>& people, PowerRequest& request) {
  std::size_t longest = 0;
  for (const SimulatedPerson& person : people) longest = std::max(longest, person.participant.trials.size());
  if (request.trials.empty()) request.trials = {(longest + 3) / 4, (longest + 1) / 2, longest};
  for (const std::size_t trials : request.trials) {
    if (trials == 0 || trials > longest) {
      refuse("--trials {} is not within the experiment's {}; lengthen it with --set", trials, longest);
    }
  }
}

// Whether fitted values estimate this model's parameters of the same names. Another model's may mean
// something else.
bool is_recovered(const ModelSpec& truth) {
  const std::optional<DirectFit>& own_fit = truth.type->direct_fit;
  return truth.type->is_oracle ||
         (own_fit && (own_fit->recovers == nullptr || own_fit->recovers(truth.parameters)));
}

void add_recovery(const std::vector<Analysed>& pool, const ModelSpec& truth, std::size_t trials,
                  Power& power) {
  std::map<std::pair<std::string, std::string>, std::vector<std::pair<const FittedValue*, const Parameters*>>>
      fitted;
  for (const Analysed& observer : pool) {
    for (const FittedValue& value : observer.fits.values) {
      if (value.interval) fitted[{value.condition, value.name}].emplace_back(&value, &observer.truth);
    }
  }
  for (const auto& [what, values] : fitted) {
    std::vector<double> estimates;
    estimates.reserve(values.size());
    for (const auto& value : values) estimates.push_back(value.first->value);
    Power::Recovery& recovery =
        power.recovery.emplace_back(Power::Recovery{.truth = truth.label,
                                                    .condition = what.first,
                                                    .parameter = what.second,
                                                    .trials = trials,
                                                    .fits = values.size(),
                                                    .mean = mean(estimates),
                                                    .sd = standard_deviation(estimates)});
    const std::string name = what.second == "width_ln" ? "width" : what.second;
    if (!is_recovered(truth) || !truth.parameters.has(name)) continue;
    recovery.true_value = truth.parameters.number(name);
    // Each observer has a true value of their own.
    const auto covers = [&](const auto& value) {
      const double actual = value.second->number(name);
      return value.first->interval->low <= actual && actual <= value.first->interval->high;
    };
    recovery.coverage =
        static_cast<double>(std::ranges::count_if(values, covers)) / static_cast<double>(values.size());
  }
}

}  // namespace

Power estimate_power(const Study& study, PowerRequest request, const Registry& registry,
                     const Progress& progress) {
  if (request.models.empty()) request.models = study.experiment().analysis.models;
  if (request.models.empty()) refuse("name the models to simulate with --model; `panum list` shows them");
  choose_participants(request);
  check_model_settings(study.experiment(), registry);
  const std::vector<ModelRequest> asked = parse_models(request.models);
  const std::vector<ComparedModel> models =
      models_to_compare(asked, registry.resolve(asked, study.experiment().model_defaults), request.fit);
  const ReplayOptions options{.registry = registry,
                              .files = model_files(registry, {}, progress),
                              .seed = request.seed,
                              .showings = request.showings};
  const ScratchFolder scratch;
  const std::vector<SimulatedPerson> people =
      simulate_people(study, models, request, *options.files, scratch.path() / "power.db", progress);
  choose_trials(people, request);

  Power power;
  std::atomic<std::size_t> done = 0;
  for (std::size_t m = 0; m < models.size(); ++m) {
    power.models.push_back(models[m].spec.label);
    std::vector<const SimulatedPerson*> own;
    for (const SimulatedPerson& person : people) {
      if (person.model == m) own.push_back(&person);
    }
    for (const std::size_t trials : request.trials) {
      std::vector<Analysed> pool(own.size(), {.truth = models[m].spec.parameters});
      tbb::parallel_for(std::size_t{0}, own.size(), [&](std::size_t i) {
        pool[i] = analyse(*own[i], trials, models, options);
        progress("analysing simulated observers", ++done, people.size() * request.trials.size());
      });
      add_recovery(pool, models[m].spec, trials, power);
      for (const std::size_t participants : request.participants) {
        Power::Studies& studies = power.studies.emplace_back(
            run_studies(pool, static_cast<Eigen::Index>(m), participants, request));
        studies.truth = models[m].spec.label;
        studies.size = {.trials = trials, .participants = participants};
      }
    }
  }
  power.smallest = smallest_in(power.studies);
  return power;
}

Json to_json(const Power& power) {
  Json result{{"smallest", nullptr}, {"wins", Json::array()}, {"recovery", Json::array()}};
  if (power.smallest) {
    result["smallest"] = {{"trials", power.smallest->trials}, {"participants", power.smallest->participants}};
  }
  for (const Power::Studies& studies : power.studies) {
    Json entry{{"model", studies.truth},
               {"trials", studies.size.trials},
               {"participants", studies.size.participants}};
    put_estimate(entry, "right", studies.right);
    put_estimate(entry, "undecided", studies.undecided);
    put_estimate(entry, "wrong", studies.wrong);
    put_estimate(entry, "none", studies.none);
    put_estimate(entry, "ranked_first", studies.ranked_first);
    result["wins"].push_back(std::move(entry));
  }
  for (const Power::Recovery& r : power.recovery) {
    result["recovery"].push_back({{"model", r.truth},
                                  {"trials", r.trials},
                                  {"condition", r.condition},
                                  {"parameter", r.parameter},
                                  {"fits", r.fits},
                                  {"mean", r.mean},
                                  {"sd", r.sd},
                                  {"true", r.true_value},
                                  {"coverage", r.coverage}});
  }
  return result;
}

}  // namespace panum
