#include "sessions/core/trial_loop.hpp"

#include <tbb/parallel_for.h>

namespace panum {
namespace {

struct Turn {
  std::size_t seq;
  Planned planned;
  Values previous_factors;
  std::vector<std::optional<Outcome>> outcomes;  // one for each seat
  std::exception_ptr error;
};

void play(Turn& turn, std::span<const Seat> seats, const Study& study, bool adaptive) {
  const Trial& trial = turn.planned.trial;
  const std::span measures = study.experiment().measures;
  Stage stage(trial.shown, study.setup());
  const Values of_stimulus = measure_stimulus(measures, stage, turn.previous_factors);
  for (const Seat& seat : seats) {
    std::optional<Outcome>& outcome = turn.outcomes.emplace_back();
    if (turn.seq <= seat.recorded && !adaptive) continue;
    // A staircase may reach levels that could not be checked beforehand.
    if (adaptive) {
      at_place(fmt::format("trial {} ({})", turn.seq, to_text(trial.key.factors)),
               [&] { seat.observer->check(stage, trial); });
    }
    Outcome done =
        seat.observer->perform(stage, turn.planned, Rng(seat.session.noise_seed, "trial", turn.seq));
    if (done.status == status::ok) done.status = turn.planned.role;
    if (done.status == status::interrupted) {
      std::tie(done.response, done.rt_s) = std::pair(std::nullopt, std::nullopt);
    }
    done.measures.merge(measure_gaze(measures, trial.key.factors, done, !seat.observer->is_person()));
    done.measures.insert(of_stimulus.begin(), of_stimulus.end());
    outcome = std::move(done);
  }
}

void save(const Seat& seat, const Turn& turn, const Outcome& outcome, Recorder& recorder) {
  const bool person = seat.observer->is_person();
  if (!person) recorder.attempt(seat.session.id, turn.seq, turn.planned);
  try {
    recorder.outcome(seat.session.id, turn.seq, turn.planned, outcome);
  } catch (const std::runtime_error& error) {
    if (!person || !outcome.response) throw;
    fail("{}. The response to attempt {} was \"{}\"; `panum resume` will show that trial again", error.what(),
         turn.seq, *outcome.response);
  }
  seat.observer->recorded(turn.planned, outcome);
}

}  // namespace

bool run_trials(Procedure& procedure, std::span<const Seat> seats, const Study& study, Recorder& recorder,
                LoopState state) {
  Observer& first = *seats.front().observer;
  const bool person = first.is_person();
  const bool one_by_one = person || procedure.adaptive();
  const std::size_t batch_size = one_by_one ? 1 : std::clamp<std::size_t>(8192 / seats.size(), 16, 256);
  std::vector<bool> stopped(seats.size());
  for (std::vector<Turn> batch;; batch.clear()) {
    while (batch.size() < batch_size) {
      std::optional<Planned> planned = procedure.next();
      if (!planned) break;
      if (!one_by_one) procedure.record(planned->role, std::nullopt);
      Values previous = std::exchange(state.previous_factors, planned->trial.key.factors);
      ++state.seq;
      if (!state.is_mine || state.is_mine(state.seq)) {
        batch.push_back({state.seq, std::move(*planned), std::move(previous), {}, nullptr});
      }
    }
    if (batch.empty()) return std::ranges::count(stopped, true) == 0;

    if (person) {
      if (!first.ready_for(batch[0].planned)) return false;
      recorder.attempt(seats[0].session.id, batch[0].seq, batch[0].planned);
      play(batch[0], seats, study, procedure.adaptive());  // on this thread, which holds the display
    } else {
      std::atomic<std::size_t> first_failure = batch.size();
      tbb::parallel_for(std::size_t{0}, batch.size(), [&](std::size_t i) {
        try {
          if (i < first_failure) play(batch[i], seats, study, procedure.adaptive());
        } catch (...) {
          batch[i].error = std::current_exception();
          for (std::size_t seen = first_failure; i < seen && !first_failure.compare_exchange_weak(seen, i);) {
          }
        }
      });
    }

    for (const Turn& turn : batch) {
      if (turn.error) std::rethrow_exception(turn.error);
      for (std::size_t s = 0; s < seats.size(); ++s) {
        if (turn.seq <= seats[s].recorded) continue;
        const Outcome& outcome = *turn.outcomes[s];
        stopped[s] = stopped[s] || outcome.status == status::interrupted;
        if (stopped[s] && !person) continue;
        save(seats[s], turn, outcome, recorder);
      }
    }
    if (std::ranges::count(stopped, false) == 0) return false;
    if (one_by_one) procedure.record(batch[0].outcomes[0]->status, batch[0].outcomes[0]->response);
  }
}

}  // namespace panum
