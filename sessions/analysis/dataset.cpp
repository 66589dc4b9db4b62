#include "sessions/analysis/dataset.hpp"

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

class Visiting final : public Recorder {
 public:
  explicit Visiting(const TrialVisitor& visit) : visit_(visit) {}

  std::optional<std::size_t> begin(const Session& session, const SessionAssets& /*assets*/,
                                   const Sitting& /*sitting*/) override {
    run_of_[session.id] = runs_++;
    return 0;
  }
  void attempt(const std::string& /*session*/, std::size_t /*seq*/,
               const ScheduledTrial& /*scheduled*/) override {}
  void finish(const std::string& /*session*/) override {}

  void outcome(const std::string& session, std::size_t seq, const ScheduledTrial& scheduled,
               const Outcome& outcome) override {
    Observation trial{seq,
                      scheduled.block,
                      scheduled.track,
                      scheduled.record.id,
                      outcome.response,
                      scheduled.record.answer,
                      outcome.measures};
    trial.values.insert(scheduled.trial.answer_key.factors.begin(), scheduled.trial.answer_key.factors.end());
    visit_(run_of_.at(session), std::move(trial), outcome);
  }

 private:
  const TrialVisitor& visit_;
  std::size_t runs_ = 0;
  std::map<std::string, std::size_t> run_of_;
};

}  // namespace

void Dataset::add(Observation trial, const Outcome& outcome, const Experiment* for_traces) {
  (outcome.status == status::ok ? trials : excluded[outcome.status]).push_back(std::move(trial));
  if (for_traces != nullptr && outcome.status == status::ok) {
    traces.push_back(trace_of(*for_traces, outcome, !session.is_human()));
  }
}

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
    const bool needs_gaze = with_traces && result.status == status::ok;
    Outcome outcome = needs_gaze ? read_timeline(database, session.id, result.seq, phases) : Outcome();
    outcome.status = result.status;
    dataset.add(std::move(trial), outcome, with_traces ? &study.experiment() : nullptr);
    return true;
  });
  return dataset;
}

void visit_simulation(const std::vector<Batch>& batches, const TrialVisitor& visit,
                      const Progress& progress) {
  Visiting visiting(visit);
  simulate(batches, visiting, progress);
}

std::vector<Dataset> simulate_in_memory(const std::vector<Batch>& batches, bool with_traces,
                                        const Progress& progress) {
  std::vector<Dataset> datasets;
  std::vector<const Experiment*> for_traces;
  for (const Batch& batch : batches) {
    for (const SessionRun& run : batch.runs) datasets.push_back({run.session, {}, {}, {}});
    for_traces.resize(datasets.size(), with_traces ? &batch.study.experiment() : nullptr);
  }
  const auto keep = [&](std::size_t run, Observation trial, const Outcome& outcome) {
    datasets[run].add(std::move(trial), outcome, for_traces[run]);
  };
  visit_simulation(batches, keep, progress);
  return datasets;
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
