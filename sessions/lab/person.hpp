#pragma once

#include "engine/devices/marker.hpp"
#include "engine/devices/tracker.hpp"
#include "sessions/core/observer.hpp"
#include "sessions/lab/room.hpp"

namespace panum {

/// A participant for one sitting: instructions, checks and rests, then each trial on the screen.
class Person final : public Observer {
 public:
  /// `tracker` may be empty, and may be replaced between trials.
  Person(const Experiment& experiment, Room room, const std::unique_ptr<Tracker>& tracker, Marker sitting,
         std::function<void()> between_trials);

  void check(const Renderer& renderer, const Trial& trial) const override;
  Outcome perform(Renderer& renderer, const ScheduledTrial& scheduled, Rng noise) override;
  [[nodiscard]] bool is_person() const override { return true; }
  bool ready_for(const ScheduledTrial& scheduled) override;
  void recorded(const ScheduledTrial& scheduled, const Outcome& outcome) override;
  [[nodiscard]] std::string senses() const override { return "the display"; }

 private:
  void mark();

  const Experiment& experiment_;
  Room room_;
  const std::unique_ptr<Tracker>& tracker_;
  Marker sitting_;
  std::function<void()> between_trials_;
  std::size_t checks_done_ = 0, pages_read_ = 0;
  std::optional<std::size_t> furthest_slot_;
  std::size_t right_ = 0, scored_ = 0, late_frames_ = 0;
};

}  // namespace panum
