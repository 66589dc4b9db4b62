#include "sessions/core/trial_loop.hpp"

#include <tbb/parallel_for.h>

namespace panum {
namespace {

struct PlayedTrial {
  std::size_t seq;
  ScheduledTrial scheduled;
  Values previous_factors;
  std::vector<std::optional<Outcome>> outcomes;  // one for each seat
  std::exception_ptr error;
};

void play(PlayedTrial& turn, std::span<const SessionRun> runs, const Study& study, bool adaptive) {
  const Trial& trial = turn.scheduled.trial;
  const std::span measures = study.experiment().measures;
  Renderer renderer(trial.shown, study.apparatus());
  const Values of_stimulus = measure_stimulus(measures, renderer, turn.previous_factors);
  for (const SessionRun& run : runs) {
    std::optional<Outcome>& outcome = turn.outcomes.emplace_back();
    if (turn.seq <= run.recorded && !adaptive) continue;
    // A staircase may reach levels that could not be checked beforehand.
    if (adaptive) {
      at_place(fmt::format("trial {} ({})", turn.seq, to_text(trial.answer_key.factors)),
               [&] { run.observer->check(renderer, trial); });
    }
    Outcome done =
        run.observer->perform(renderer, turn.scheduled, Rng(run.session.noise_seed, "trial", turn.seq));
    if (done.status == status::ok) done.status = turn.scheduled.role;
    if (done.status == status::interrupted) {
      std::tie(done.response, done.rt_s) = std::pair(std::nullopt, std::nullopt);
    }
    done.measures.merge(measure_gaze(measures, trial.answer_key.factors, done, !run.observer->is_person()));
    done.measures.insert(of_stimulus.begin(), of_stimulus.end());
    outcome = std::move(done);
  }
}

void save(const SessionRun& run, const PlayedTrial& turn, const Outcome& outcome, Recorder& recorder) {
  const bool person = run.observer->is_person();
  if (!person) recorder.attempt(run.session.id, turn.seq, turn.scheduled);
  try {
    recorder.outcome(run.session.id, turn.seq, turn.scheduled, outcome);
  } catch (const std::runtime_error& error) {
    if (!person || !outcome.response) throw;
    fail("{}. The response to attempt {} was \"{}\"; `panum resume` will show that trial again", error.what(),
         turn.seq, *outcome.response);
  }
  run.observer->recorded(turn.scheduled, outcome);
}

}  // namespace

bool run_trials(Procedure& procedure, std::span<const SessionRun> runs, const Study& study,
                Recorder& recorder, LoopState state) {
  Observer& first = *runs.front().observer;
  const bool person = first.is_person();
  const bool one_by_one = person || procedure.adaptive();
  const std::size_t batch_size = one_by_one ? 1 : std::clamp<std::size_t>(8192 / runs.size(), 16, 256);
  std::vector<bool> stopped(runs.size());
  for (std::vector<PlayedTrial> batch;; batch.clear()) {
    while (batch.size() < batch_size) {
      std::optional<ScheduledTrial> scheduled = procedure.next();
      if (!scheduled) break;
      if (!one_by_one) procedure.record(scheduled->role, std::nullopt);
      Values previous = std::exchange(state.previous_factors, scheduled->trial.answer_key.factors);
      ++state.seq;
      if (!state.is_mine || state.is_mine(state.seq)) {
        batch.push_back({state.seq, std::move(*scheduled), std::move(previous), {}, nullptr});
      }
    }
    if (batch.empty()) return std::ranges::count(stopped, true) == 0;

    if (person) {
      if (!first.ready_for(batch[0].scheduled)) return false;
      recorder.attempt(runs[0].session.id, batch[0].seq, batch[0].scheduled);
      play(batch[0], runs, study, procedure.adaptive());  // on this thread, which holds the display
    } else {
      std::atomic<std::size_t> first_failure = batch.size();
      tbb::parallel_for(std::size_t{0}, batch.size(), [&](std::size_t i) {
        try {
          if (i < first_failure) play(batch[i], runs, study, procedure.adaptive());
        } catch (...) {
          batch[i].error = std::current_exception();
          for (std::size_t seen = first_failure; i < seen && !first_failure.compare_exchange_weak(seen, i);) {
          }
        }
      });
    }

    for (const PlayedTrial& turn : batch) {
      if (turn.error) std::rethrow_exception(turn.error);
      for (std::size_t s = 0; s < runs.size(); ++s) {
        if (turn.seq <= runs[s].recorded) continue;
        const Outcome& outcome = *turn.outcomes[s];
        stopped[s] = stopped[s] || outcome.status == status::interrupted;
        if (stopped[s] && !person) continue;
        save(runs[s], turn, outcome, recorder);
      }
    }
    if (std::ranges::count(stopped, false) == 0) return false;
    if (one_by_one) procedure.record(batch[0].outcomes[0]->status, batch[0].outcomes[0]->response);
  }
}

}  // namespace panum
