#include "sessions/dataset.hpp"

#include "sessions/store/queries.hpp"
#include "stimuli/base/json.hpp"

namespace panum {
namespace {

Trace trace_of(const Experiment& experiment, const Outcome& outcome, bool from_rest) {
  const auto measure = std::ranges::find_if(experiment.measures, &Measure::needs_gaze);
  if (measure == experiment.measures.end() || outcome.gaze.empty() || !outcome.onsets_us[measure->phase]) {
    return {{}, 0, "no_samples"};
  }
  double to_ms = 0;
  for (const Measure& other : experiment.measures) {
    to_ms = std::max(to_ms, other.phase == measure->phase ? other.to_ms : 0);
  }
  return vergence_trace(outcome.gaze, *outcome.onsets_us[measure->phase], to_ms, from_rest);
}

Observations& list_for(Dataset& dataset, const std::string& status) {
  return status == status::ok ? dataset.trials : dataset.excluded[status];
}

class Memory final : public Recorder {
 public:
  Memory(const std::vector<Cohort>& cohorts, bool with_traces) : with_traces_(with_traces) {
    for (const Cohort& cohort : cohorts) {
      for (const Seat& seat : cohort.seats) {
        places_[seat.session.id] = {datasets.size(), &cohort.study.experiment()};
        datasets.push_back({seat.session, {}, {}, {}});
      }
    }
  }

  std::optional<std::size_t> begin(const Session& /*session*/, const SessionAssets& /*assets*/,
                                   const Sitting& /*sitting*/) override {
    return 0;
  }
  void attempt(const std::string& /*session*/, std::size_t /*seq*/, const Planned& /*planned*/) override {}
  void finish(const std::string& /*session*/) override {}

  void outcome(const std::string& session, std::size_t seq, const Planned& planned,
               const Outcome& outcome) override {
    const auto [index, experiment] = places_.at(session);
    Observation trial{seq,
                      planned.block,
                      planned.track,
                      planned.record.id,
                      outcome.response,
                      planned.record.answer,
                      outcome.measures};
    trial.values.insert(planned.trial.key.factors.begin(), planned.trial.key.factors.end());
    list_for(datasets[index], outcome.status).push_back(std::move(trial));
    if (with_traces_ && outcome.status == status::ok) {
      datasets[index].traces.push_back(trace_of(*experiment, outcome, true));
    }
  }

  std::vector<Dataset> datasets;

 private:
  bool with_traces_;
  std::map<std::string, std::pair<std::size_t, const Experiment*>> places_;
};

}  // namespace

std::vector<std::string> phase_names(const Experiment& experiment) {
  std::vector<std::string> names;
  names.reserve(experiment.phases.size());
  for (const PhaseTemplate& phase : experiment.phases) names.push_back(phase.fixed.text("name"));
  return names;
}

Dataset read_dataset(const Database& database, const Session& session, const Study& study, bool with_traces) {
  Dataset dataset{session, {}, {}, {}};
  const std::vector<std::string> phases = phase_names(study.experiment());
  for_each_result(database, session.id, [&](const Result& result) {
    Observation trial{result.seq,
                      result.block,
                      result.track,
                      result.trial.id,
                      result.response,
                      result.trial.answer,
                      values_of(Json::parse(result.trial.factors))};
    trial.values.merge(values_of(Json::parse(result.measures)));
    list_for(dataset, result.status).push_back(std::move(trial));
    if (with_traces && result.status == status::ok) {
      dataset.traces.push_back(trace_of(
          study.experiment(), read_timeline(database, session.id, result.seq, phases), !session.is_human()));
    }
    return true;
  });
  return dataset;
}

std::vector<Dataset> simulate_in_memory(const std::vector<Cohort>& cohorts, bool with_traces,
                                        const Progress& progress) {
  Memory memory(cohorts, with_traces);
  simulate(cohorts, memory, progress);
  return std::move(memory.datasets);
}

std::vector<Dataset> simulate_shipped(const std::string& experiment,
                                      const std::vector<std::string>& overrides,
                                      const std::vector<std::string>& models, const Assets& files,
                                      bool with_traces, const Progress& progress) {
  const Study study(shipped_experiment(experiment), overrides, shipped_rig(default_rig), default_ipd_mm);
  return simulate_in_memory(plan_simulation(study, make_simulants(models, study, files), {}), with_traces,
                            progress);
}

}  // namespace panum
