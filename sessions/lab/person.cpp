#include "sessions/lab/person.hpp"

#include "engine/tasks/task_types.hpp"
#include "engine/trial/feasibility.hpp"
#include "stimuli/base/text.hpp"

namespace panum {

Person::Person(const Experiment& experiment, Room room, const std::unique_ptr<Tracker>& tracker,
               Marker sitting, std::function<void()> between_trials)
    : experiment_(experiment),
      room_(std::move(room)),
      tracker_(tracker),
      sitting_(std::move(sitting)),
      between_trials_(std::move(between_trials)) {}

void Person::check(const Renderer& renderer, const Trial& trial) const {
  for (const Finding& finding : examine(renderer, trial.task)) {
    if (finding.kind != Finding::warning) throw InputError(finding.text);
  }
}

bool Person::ready_for(const ScheduledTrial& scheduled) {
  between_trials_();
  const double background = scheduled.trial.shown.background;
  for (; checks_done_ < experiment_.checks.size(); ++checks_done_) {
    if (!run_opening_check(experiment_.checks[checks_done_], room_)) return false;
  }
  *room_.eyes = scheduled.trial.shown.eyes;
  for (; pages_read_ < experiment_.instructions.size(); ++pages_read_) {
    if (!room_.say(experiment_.instructions[pages_read_], background, experiment_.font())) return false;
  }
  const std::size_t practice = experiment_.practice.count;
  const std::size_t rest_every = experiment_.count("rest_every");
  const bool moved_on = furthest_slot_ && scheduled.slot > *furthest_slot_;
  furthest_slot_ = std::max(scheduled.slot, furthest_slot_.value_or(0));
  if (moved_on && scheduled.slot == practice) {
    return room_.say("That was the practice.\n\nPress Space to begin.", background);
  }
  if (moved_on && scheduled.slot > practice && rest_every > 0 &&
      (scheduled.slot - practice) % rest_every == 0) {
    return room_.say(fmt::format("Take a rest. You have done {} trials.\n\nPress Space to go on.",
                                 scheduled.slot - practice),
                     background);
  }
  return !room_.controls.any();
}

void Person::mark() {
  sitting_.time_us = now_us();
  tracker_->mark(sitting_.text());
}

Outcome Person::perform(Renderer& renderer, const ScheduledTrial& scheduled, Rng /*noise*/) {
  Microseconds round_trip_us = 0;
  if (tracker_) {
    round_trip_us = tracker_->align_clocks();
    mark();
  }
  const auto count_if_late = [&](const FrameRecord& frame, bool /*begins_phase*/) {
    if (frame.is_late()) ++late_frames_;
  };
  Outcome outcome =
      present(renderer, scheduled.trial.task, room_.screen, room_.timing, room_.controls, {count_if_late});
  if (tracker_) {
    mark();
    outcome.gaze = tracker_->samples(outcome.frames.front().shown_us - gaze_lead_us, sitting_.time_us);
    outcome.events.push_back({sitting_.time_us, "tracker_round_trip_us", std::to_string(round_trip_us)});
  }
  return outcome;
}

void Person::recorded(const ScheduledTrial& scheduled, const Outcome& outcome) {
  if (outcome.fate == Fate::interrupted) return;
  const std::optional<std::string>& answer = scheduled.trial.answer_key.answer;
  if (answer && is_usable(scheduled.role, outcome.fate)) {
    ++scored_;
    right_ += outcome.response.option() == answer ? 1U : 0U;
  }
  room_.tell(fmt::format("trial {} of {}{}: {}, {}; in this sitting {}{}", scheduled.slot + 1,
                         experiment_.is_adaptive() ? "about " : "", experiment_.expected_trials(),
                         status_of(scheduled.role, outcome.fate),
                         outcome.response.text().value_or("no response"),
                         scored_ > 0 ? fmt::format("{} of {} right, ", right_, scored_) : "",
                         count_of(late_frames_, "late frame")));
  for (const Event& event : outcome.events) {
    const bool is_about_timing = event.kind == late_frames_event || event.kind == untimed_frames_event;
    if (is_about_timing && outcome.fate == Fate::bad_timing) room_.tell("  " + event.detail);
  }

  const std::string& feedback = experiment_.settings.text("feedback");
  if (answer && outcome.response &&
      (feedback == "all" || (feedback == "practice" && scheduled.role == Role::practice))) {
    const double background = scheduled.trial.shown.background;
    const Presentation verdict{
        background,
        0,
        {{"feedback",
          400,
          "",
          {text_on(outcome.response.option() == answer ? "Correct" : "Wrong", background)}}}};
    std::ignore = room_.show_adapted(verdict);
  }
}

}  // namespace panum
