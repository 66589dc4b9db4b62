#include "sessions/analysis/power.hpp"

#include <tbb/parallel_for.h>

#include "sessions/analysis/fits.hpp"
#include "sessions/analysis/predictions.hpp"
#include "sessions/store/store.hpp"
#include "stimuli/base/io/files.hpp"
#include "stimuli/base/statistics.hpp"

namespace panum {
namespace {

// What one simulated observer's first so many trials gave.
struct Analysed {
  std::vector<double> scores;  // for each model
  Fits fits;
};

Analysed analyse(Observations trials, std::vector<Predictions> predictions, std::size_t count,
                 const AnalysisPlan& plan, double ipd_mm, const Registry& registry) {
  trials.resize(std::min(count, trials.size()));
  Analysed analysed{{}, fit_observer(trials, plan, ipd_mm, registry)};
  keep_scorable(trials, plan, predictions);
  for (const Predictions& of_model : predictions) {
    analysed.scores.push_back(trials.empty() ? 0
                                             : mean(held_out(trials, plan, {&of_model, 1}).log_likelihoods));
  }
  return analysed;
}

// Of studies drawn from `pool`, whose entries may repeat. A tie is no win.
double win_share(std::vector<const Analysed*> pool, std::size_t truth, std::size_t participants,
                 std::size_t studies, Rng& rng) {
  double wins = 0;
  std::vector<double> totals(pool.front()->scores.size());
  for (std::size_t study = 0; study < studies; ++study) {
    std::ranges::fill(totals, 0);
    for (std::size_t i = 0; i < participants; ++i) {
      std::swap(pool[i], pool[i + rng.below(pool.size() - i)]);
      std::ranges::transform(totals, pool[i]->scores, totals.begin(), std::plus());
    }
    wins += std::ranges::count_if(totals, [&](double total) { return total >= totals[truth]; }) == 1 ? 1 : 0;
  }
  return wins / static_cast<double>(studies);
}

Estimate estimate_wins(const std::vector<Analysed>& observers, std::size_t truth, std::size_t participants,
                       const PowerRequest& request) {
  Rng rng(request.seed, "studies");
  std::vector<const Analysed*> pool(observers.size());
  std::ranges::transform(observers, pool.begin(), [](const Analysed& observer) { return &observer; });
  Estimate share{win_share(pool, truth, participants, request.studies, rng), std::vector<double>(200)};
  for (double& draw : share.draws) {
    for (const Analysed*& entry : pool) entry = &observers[rng.below(observers.size())];
    draw = win_share(pool, truth, participants, std::min<std::size_t>(request.studies, 400), rng);
  }
  return share;
}

// Whether fitted values estimate this model's parameters of the same names. Another model's may mean
// something else.
bool is_recovered(const ModelSpec& truth) {
  const std::optional<DirectFit>& own_fit = truth.type->direct_fit;
  return truth.type->is_oracle ||
         (own_fit && (own_fit->recovers == nullptr || own_fit->recovers(truth.parameters)));
}

void add_recovery(const std::vector<Analysed>& pool, const Simulant& truth, std::size_t trials,
                  Power& power) {
  std::map<std::pair<std::string, std::string>, std::vector<const FittedValue*>> fitted;
  for (const Analysed& observer : pool) {
    for (const FittedValue& value : observer.fits.values) {
      if (value.interval) fitted[{value.condition, value.name}].push_back(&value);
    }
  }
  for (const auto& [what, values] : fitted) {
    std::vector<double> estimates;
    for (const FittedValue* value : values) estimates.push_back(value->value);
    Power::Recovery& recovery =
        power.recovery.emplace_back(Power::Recovery{.truth = truth.label(),
                                                    .condition = what.first,
                                                    .parameter = what.second,
                                                    .trials = trials,
                                                    .fits = values.size(),
                                                    .mean = mean(estimates),
                                                    .sd = standard_deviation(estimates)});
    const std::string name = what.second == "width_ln" ? "width" : what.second;
    if (!is_recovered(truth.spec) || !truth.spec.parameters.has(name)) continue;
    const double actual = truth.spec.parameters.number(name);
    recovery.true_value = actual;
    const auto covers = [&](const FittedValue* v) {
      return v->interval->low <= actual && actual <= v->interval->high;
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
  const auto files = model_files(registry, {}, progress);
  const std::vector<Simulant> models = make_simulants(parse_models(request.models), study, *files, registry);
  const AnalysisPlan& plan = study.analysis_plan();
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
  const ScratchFolder scratch;
  const std::filesystem::path file = scratch.path() / "power.db";
  const std::vector<Batch> batches =
      plan_simulation(study, models, {.seed = request.seed, .observers = request.observers}, progress);
  {
    Store store(file, Store::Commits::at_the_end);
    store.keeps_gaze = false;
    simulate(batches, store, progress);
  }
  std::vector<std::pair<std::size_t, Dataset>> observers;
  std::size_t longest = 0;
  for (const Batch& batch : batches) {
    for (std::size_t s = 0; s < batch.runs.size(); ++s) {
      observers.emplace_back(batch.model_of_run[s],
                             read_dataset(Database(file), batch.runs[s].session, plan));
      longest = std::max(longest, observers.back().second.trials.size());
    }
  }
  if (request.trials.empty()) request.trials = {(longest + 3) / 4, (longest + 1) / 2, longest};
  for (const std::size_t trials : request.trials) {
    if (trials == 0 || trials > longest) {
      refuse("--trials {} is not within the experiment's {}; lengthen it with --set", trials, longest);
    }
  }

  std::vector<std::vector<std::vector<Analysed>>> pools(
      models.size(), std::vector<std::vector<Analysed>>(request.trials.size()));
  for (std::size_t done = 0; const auto& entry : observers) {
    progress("analysing simulated observers", done++, observers.size());
    const Dataset& dataset = entry.second;
    const std::vector<Predictions> predictions =
        models.size() > 1 ? yoke_models(file, dataset, study, models, {.seed = request.seed}).predictions
                          : std::vector<Predictions>();
    tbb::parallel_for(std::size_t{0}, request.trials.size(), [&](std::size_t t) {
      pools[entry.first][t].push_back(
          analyse(dataset.trials, predictions, request.trials[t], plan, dataset.session.ipd_mm, registry));
    });
  }
  progress("analysing simulated observers", observers.size(), observers.size());
  Power power;
  for (std::size_t m = 0; m < models.size(); ++m) {
    power.models.push_back(models[m].label());
    for (std::size_t t = 0; t < request.trials.size(); ++t) {
      add_recovery(pools[m][t], models[m], request.trials[t], power);
      for (const std::size_t participants : request.participants) {
        if (models.size() > 1) {
          power.wins.push_back({models[m].label(), request.trials[t], participants,
                                estimate_wins(pools[m][t], m, participants, request)});
        }
      }
    }
  }
  return power;
}

Json to_json(const Power& power) {
  Json result{{"wins", Json::array()}, {"recovery", Json::array()}};
  for (const Power::Wins& wins : power.wins) {
    Json entry{{"model", wins.truth}, {"trials", wins.trials}, {"participants", wins.participants}};
    put_estimate(entry, "ranked_first", wins.share);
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
