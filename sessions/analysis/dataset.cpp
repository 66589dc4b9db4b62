#include "sessions/analysis/dataset.hpp"

#include "sessions/store/queries.hpp"
#include "stimuli/base/json.hpp"

namespace panum {
namespace {

std::map<std::string, double> quantities_in(const Trial& trial, const AnalysisPlan& plan) {
  std::map<std::string, double> quantities;
  for (const Quantity& quantity : trial.task.type->analysis.quantities(trial.shown)) {
    const bool is_wanted = std::ranges::contains(plan.stimulus_quantities, quantity.name);
    if (is_wanted && quantity.is_certain) quantities[quantity.name] = quantity.value;
  }
  if (plan.step_layer) quantities[step_quantity] = possible_steps(trial.shown).at(*plan.step_layer).value;
  return quantities;
}

class Visiting final : public Recorder {
 public:
  Visiting(const std::vector<Batch>& batches, const TrialVisitor& visit) : visit_(visit) {
    for (const Batch& batch : batches) {
      for (const SessionRun& run : batch.runs) {
        run_of_[run.session.id] = plans_.size();
        plans_.push_back(&batch.study.analysis_plan());
      }
    }
  }

  std::optional<std::size_t> begin(const Session& /*session*/, const SessionAssets& /*assets*/,
                                   const Sitting& /*sitting*/) override {
    return 0;
  }
  void attempt(const std::string& /*session*/, std::size_t /*seq*/,
               const ScheduledTrial& /*scheduled*/) override {}
  void finish(const std::string& /*session*/) override {}

  void outcome(const std::string& session, std::size_t seq, const ScheduledTrial& scheduled,
               const Outcome& outcome) override {
    const std::size_t run = run_of_.at(session);
    Observation trial{.seq = seq,
                      .block = scheduled.block,
                      .trial_id = scheduled.record.id,
                      .response = outcome.response,
                      .answer = scheduled.record.answer,
                      .values = outcome.measures};
    trial.values.insert(scheduled.trial.answer_key.factors.begin(), scheduled.trial.answer_key.factors.end());
    if (plans_[run]->reads_stimuli()) trial.quantities = quantities_in(scheduled.trial, *plans_[run]);
    visit_(run, std::move(trial), scheduled.role, outcome);
  }

 private:
  const TrialVisitor& visit_;
  std::vector<const AnalysisPlan*> plans_;
  std::map<std::string, std::size_t> run_of_;
};

}  // namespace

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

void Dataset::add(Observation trial, Role role, const Outcome& outcome, const Experiment* for_traces) {
  const bool was_seen_as_meant =
      outcome.fate == Fate::ok || outcome.fate == Fate::timeout || outcome.fate == Fate::unfused;
  if (role == Role::catch_trial && was_seen_as_meant) catches.push_back(trial);
  if (!is_usable(role, outcome.fate)) {
    excluded[std::string(status_of(role, outcome.fate))].push_back(std::move(trial));
    return;
  }
  trials.push_back(std::move(trial));
  const bool measures_gaze =
      for_traces != nullptr && std::ranges::any_of(for_traces->measures, &Measure::needs_gaze);
  if (measures_gaze) traces.push_back(trace_of(*for_traces, outcome, !session.is_human()));
}

Dataset read_dataset(const Database& database, const Session& session, const AnalysisPlan& plan,
                     const Experiment* for_traces, Measures kept) {
  const bool keeps_all =
      kept == Measures::all || !plan.formula.empty() || !plan.where.empty() || !plan.curve.empty();
  const auto is_unread = [&](const auto& measure) {
    const bool is_an_axis = measure.first == plan.x || std::ranges::contains(plan.by, measure.first);
    return !keeps_all && !is_an_axis && measure.first != plan.measure && measure.first != "gaze_rejected";
  };
  Dataset dataset{.session = session};
  const Values about = session.participant_values();
  auto events = plan.method == "durations" ? read_trial_events(database, session.id)
                                           : std::map<std::size_t, std::vector<Event>>();
  dataset.trials.reserve(database.count("SELECT count(*) FROM attempt WHERE session = ?", session.id));
  const std::vector<std::string> phases =
      for_traces != nullptr ? for_traces->phase_names() : std::vector<std::string>();
  const bool needs_gaze =
      for_traces != nullptr && std::ranges::any_of(for_traces->measures, &Measure::needs_gaze);
  for_each_result(database, session.id, [&](const Result& result) {
    Observation trial{.seq = result.seq,
                      .block = result.block,
                      .trial_id = result.trial.id,
                      .response = Response::from_text(result.response, plan.options.empty()),
                      .answer = result.trial.answer,
                      .rt_s = result.rt_s,
                      .values = values_of(Json::parse(result.trial.factors))};
    Values measures = values_of(Json::parse(result.measures));
    std::erase_if(measures, is_unread);
    trial.values.merge(measures);
    trial.values.insert(about.begin(), about.end());
    const bool is_used = is_usable(result.role, result.fate);
    if (is_used && plan.reads_series()) {
      TimeSeries series{.periods = periods_in(events[result.seq])};
      if (plan.method == "correlogram") {
        series.tracking = std::move(read_series(database, session.id, result.seq)[plan.measure]);
      }
      trial.series = std::make_shared<TimeSeries>(std::move(series));
    }
    if (is_used && plan.reads_stimuli()) trial.quantities = quantities_in(trial_of(result.trial), plan);
    Outcome outcome =
        is_used && needs_gaze ? read_timeline(database, session.id, result.seq, phases) : Outcome();
    outcome.fate = result.fate;
    dataset.add(std::move(trial), result.role, outcome, for_traces);
    return true;
  });
  return dataset;
}

void visit_simulation(const std::vector<Batch>& batches, const TrialVisitor& visit,
                      const Progress& progress) {
  Visiting visiting(batches, visit);
  simulate(batches, visiting, progress);
}

std::vector<Dataset> simulate_in_memory(const std::vector<Batch>& batches, bool with_traces,
                                        const Progress& progress) {
  std::vector<Dataset> datasets;
  std::vector<const Experiment*> for_traces;
  for (const Batch& batch : batches) {
    for (const SessionRun& run : batch.runs) datasets.push_back({.session = run.session});
    for_traces.resize(datasets.size(), with_traces ? &batch.study.experiment() : nullptr);
  }
  const auto keep = [&](std::size_t run, Observation trial, Role role, const Outcome& outcome) {
    datasets[run].add(std::move(trial), role, outcome, for_traces[run]);
  };
  visit_simulation(batches, keep, progress);
  return datasets;
}

std::vector<Dataset> simulate_shipped(const std::string& experiment,
                                      const std::vector<std::string>& overrides,
                                      const std::vector<std::string>& models, const Assets& files,
                                      bool with_traces, const Progress& progress) {
  const Study study(shipped_experiment(experiment), overrides, shipped_rig(default_rig), default_ipd_mm);
  return simulate_in_memory(plan_simulation(study, make_simulants(parse_models(models), study, files), {}),
                            with_traces, progress);
}

bool rests_on_assumed_ipd(const Session& session, const AnalysisPlan& plan) {
  return !session.known_ipd_mm() && !plan.column_of("distance").empty();
}

}  // namespace panum
