// People and models share this loop.
#pragma once

#include <functional>
#include <span>

#include "sessions/core/observer.hpp"
#include "sessions/core/study.hpp"

namespace panum {

struct SessionRun {
  Session session;
  std::shared_ptr<Observer> observer;
  /// Attempts up to this one are in the recorder already.
  std::size_t recorded = 0;
};

struct LoopState {
  std::size_t seq = 0;
  Values previous_factors;
  /// Picks out the trials of one shard of a fixed list; by default all.
  std::function<bool(std::size_t seq)> is_mine;
};

/// Gives each trial to every seat, drawing it once. A person, or an adaptive procedure, takes one seat only.
/// Returns true when the list is done, and false if an observer stopped first.
bool run_trials(Procedure& procedure, std::span<const SessionRun> runs, const Study& study,
                Recorder& recorder, LoopState state = {});

}  // namespace panum
