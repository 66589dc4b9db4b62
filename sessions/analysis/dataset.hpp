#pragma once

#include "sessions/analysis/observations.hpp"
#include "sessions/simulate/simulate.hpp"
#include "sessions/store/queries.hpp"

namespace panum {

/// One session in memory, as analyses take it.
struct Dataset {
  Session session;
  /// Those with status ok.
  Observations trials;
  /// All the others, by status.
  std::map<std::string, Observations> excluded;
  /// The catch trials that were shown as they should be, whether or not they were answered.
  Observations catches;
  /// For each of `trials`, if traces were asked for: vergence in the phase of the first measure of gaze.
  std::vector<Trace> traces;

  /// A trace is kept if the experiment is given.
  void add(Observation trial, Role role, const Outcome& outcome, const Experiment* for_traces);
};

/// A model's eyes start `from_rest`.
Trace trace_of(const Experiment& experiment, const Outcome& outcome, bool from_rest);

/// Those that the plan does not read can take as much room as all else.
enum class Measures { all, planned };

/// Traces are read if the experiment is given.
Dataset read_dataset(const Database& database, const Session& session, const AnalysisPlan& plan,
                     const Experiment* for_traces = nullptr, Measures kept = Measures::all);

/// Takes each trial of a simulation as it ends. Sessions are numbered through all the batches.
using TrialVisitor =
    std::function<void(std::size_t run, Observation trial, Role role, const Outcome& outcome)>;
/// Keeps nothing. `visit` is called by one thread at a time, and in order for each run.
void visit_simulation(const std::vector<Batch>& batches, const TrialVisitor& visit,
                      const Progress& progress = no_progress);

/// Runs a simulation into memory. The datasets are in the order of the batches' runs.
std::vector<Dataset> simulate_in_memory(const std::vector<Batch>& batches, bool with_traces = false,
                                        const Progress& progress = no_progress);

/// A shipped experiment, with `--set` values, on the reference rig: one dataset for each model.
std::vector<Dataset> simulate_shipped(const std::string& experiment,
                                      const std::vector<std::string>& overrides,
                                      const std::vector<std::string>& models, const Assets& files,
                                      bool with_traces = false, const Progress& progress = no_progress);

/// Whether its distances become angles by an eye separation that nobody gave.
bool rests_on_assumed_ipd(const Session& session, const AnalysisPlan& plan);

}  // namespace panum
