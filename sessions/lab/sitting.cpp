#include "sessions/lab/sitting.hpp"

#include "engine/tasks/task_types.hpp"
#include "sessions/core/trial_loop.hpp"
#include "sessions/lab/person.hpp"
#include "sessions/lab/readiness.hpp"
#include "sessions/store/queries.hpp"

namespace panum {
namespace {

class SittingLoop {
 public:
  SittingLoop(const Study& study, const Session& session, const RunOptions& options,
              std::optional<Store>& store)
      : study_(study),
        session_(session),
        options_(options),
        store_(store),
        background_(study.experiment().settings.number("background")) {}

  bool run() {
    const Rig& rig = study_.apparatus().rig;
    if (rig.tracker) tracker_ = std::make_unique<Tracker>(*rig.tracker, session_.id, controls_);
    bool finished = false;
    with_display(rig, controls_, [&](Screen& screen, const DisplayFacts& facts) {
      begin(screen, facts);
      finished = sit({screen, controls_, study_.apparatus(), options_.timing, options_.tell,
                      [&](Event event) { log(std::move(event)); }});
    });
    return finished;
  }

 private:
  void log(Event event) {
    event.time_us = now_us();
    store_->event(session_.id, event);
  }
  void log(const std::string& kind, const std::string& detail) { log({.kind = kind, .detail = detail}); }

  void require_distinct_keys(const DisplayFacts& facts) const {
    const auto& keys = study_.experiment().task.fixed.keys;
    const auto is_used = [&](const std::string& name) {
      return std::ranges::any_of(keys, [&](const auto& entry) { return entry.second == name; });
    };
    for (const auto& [one, other] : facts.names_sharing_a_key) {
      if (!is_used(one) || !is_used(other)) continue;
      refuse(R"(in this keyboard layout "{}" and "{}" are one key; choose other keys, or another layout)",
             one, other);
    }
  }

  void begin(Screen& screen, const DisplayFacts& facts) {
    const bool verified = options_.timing == Timing::verified;
    const RefreshMeasurement refresh =
        test_display(screen, facts, study_.apparatus(), background_, verified ? 90 : 6);
    if (verified && !refresh.problem.empty()) {
      refuse(
          "{}, so stimuli would not last as long as they should. `panum rig test` helps to find the cause; "
          "--unverified-timing runs anyway, and is stored",
          refresh.problem);
    }
    require_distinct_keys(facts);
    // A window manager takes a moment to hand over the focus.
    for (int waited_ms = 0; !controls_.has_focus && waited_ms < 1000; ++waited_ms) screen.rest();
    Sitting sitting = Sitting::now();
    sitting.gl_renderer = fmt::format("{}; {} bits", facts.gl_renderer, facts.bits);
    sitting.measured_hz = refresh.measured_hz;
    sitting.clock_source = facts.clock_source;
    if (!verified) sitting.overrides = unverified_timing;
    if (!store_) store_.emplace(options_.database, Store::Commits::every_row);
    const std::vector<Sitting> earlier =
        store_->has_tables() ? read_sittings(*store_, session_.id) : std::vector<Sitting>();
    store_->begin(session_, study_.assets(), sitting);
    sitting_number_ = earlier.size() + 1;
    if (!earlier.empty()) {
      log("resumed", fmt::format("at {}; the sitting before began at {}", sitting.started_utc,
                                 earlier.back().started_utc));
    }
  }

  bool sit(const Room& room) {
    const Console console(controls_, options_.tell, [&](const std::string& note) { log("note", note); });
    const auto between_trials = [&] {
      if (held_back_ == store_->held_back()) return;
      held_back_ = store_->held_back();
      options_.tell(
          held_back_
              ? fmt::format("warning: another program is reading {0}, or the disk is full, so the latest "
                            "trials are only in {0}-wal. They are safe, but copy both files or neither.",
                            options_.database.string())
              : "the database file holds every trial again");
    };
    const auto person = std::make_shared<Person>(study_.experiment(), room, tracker_,
                                                 Marker{session_.id, sitting_number_, 0}, between_trials);
    const SessionRun sitting{.session = session_, .observer = person};
    options_.tell(std::string(Console::help));
    options_.tell("ready");
    bool finished = false;
    do {
      LoopState state;
      state.seq = count_attempts(*store_, session_.id);
      Schedule schedule = restore_schedule(*store_, session_, study_, &state.previous_factors);
      try {
        finished = run_in_sequence(schedule, sitting, study_, *store_, std::move(state));
      } catch (const InputError& error) {
        refuse(
            "{}. Every finished trial is saved; `panum close {}` ends the session, so that a mended one can "
            "be run",
            error.what(), options_.database.string());
      }
      between_trials();
      // A last trial that is voided in time is shown again.
      finished = finished && !controls_.void_last;
    } while (!finished && attend_to_operator(room));
    log(finished ? finished_event : "stopped", "");
    return finished;
  }

  // Returns false if the sitting is to end.
  bool attend_to_operator(const Room& room) {
    while (controls_.any()) {
      if (controls_.void_last.exchange(false)) {
        const std::size_t seq = last_finished_attempt(*store_, session_.id);
        if (seq > 0) store_->void_trial(session_.id, seq);
        options_.tell(seq > 0 ? fmt::format("attempt {} is void", seq)
                              : "there is no finished trial to void");
      }
      if (controls_.stop) return false;
      if (controls_.await_focus.exchange(false)) wait_for_focus(room);
      if (!controls_.pause.exchange(false)) continue;
      const std::string problem = tracker_ ? tracker_->problem() : "";
      log("paused", problem);
      options_.tell(problem.empty() ? "paused; Space goes on"
                                    : problem + "\npaused; Space starts the tracker again, and Escape stops");
      if (!problem.empty()) tracker_.reset();
      const bool go_on = room.say("Paused.\n\nPress Space to go on.", background_);
      if (study_.apparatus().rig.tracker && !tracker_ && !(go_on && restart_tracker())) {
        controls_.pause = true;
      }
    }
    return true;
  }

  void wait_for_focus(const Room& room) {
    log("focus_lost", "");
    options_.tell(
        "Panum's screen lost the keyboard focus, so the trial was interrupted and will be shown again. Click "
        "on that "
        "screen; any key then goes on");
    Presentation pause =
        message_screen("Paused.\n\nClick on this screen, then press any key.", background_, room.apparatus);
    pause.phases[0].until_key = any_key;
    std::ignore = room.show(pause, no_question());
  }

  bool restart_tracker() {
    try {
      tracker_ = std::make_unique<Tracker>(*study_.apparatus().rig.tracker, session_.id, controls_);
    } catch (const std::runtime_error& error) {
      options_.tell(error.what());
    }
    return tracker_ != nullptr;
  }

  const Study& study_;
  const Session& session_;
  const RunOptions& options_;
  std::optional<Store>& store_;
  double background_;
  Controls controls_;
  std::unique_ptr<Tracker> tracker_;
  std::size_t sitting_number_ = 0;
  bool held_back_ = false;
};

}  // namespace

bool run_sitting(const Study& study, const Session& session, const RunOptions& options,
                 std::optional<Store>& store) {
  return SittingLoop(study, session, options, store).run();
}

}  // namespace panum
