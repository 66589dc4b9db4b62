#include "sessions/lab/run.hpp"

#include <set>

#include "sessions/lab/person.hpp"
#include "sessions/simulant.hpp"
#include "sessions/store/queries.hpp"
#include "sessions/store/store.hpp"
#include "sessions/trial_loop.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

Ordering ordering_of(const Session& session, const Study& study) {
  const auto row = session.params.find(session.is_human() ? "latin_row" : "observer_number");
  return {session.order_seed,
          row == session.params.end() ? 0 : static_cast<std::size_t>(std::get<double>(row->second)) - 1,
          study.setup().rig.max_repeats};
}

// P07 takes row 7. An ID without a number takes the row after those of the file's other people.
double latin_row_for(const std::string& participant, const std::vector<Session>& sessions) {
  const std::string digits = participant.substr(participant.find_last_not_of("0123456789") + 1);
  if (const auto number = parse_number(digits); number && *number >= 1 && *number < 1e15) return *number;
  std::set<std::string> people;
  for (const Session& session : sessions) {
    if (session.is_human() && session.observer != participant) people.insert(session.observer);
  }
  return static_cast<double>(people.size() + 1);
}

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
    const Rig& rig = study_.setup().rig;
    if (rig.tracker) tracker_ = std::make_unique<Tracker>(*rig.tracker, controls_);
    bool finished = false;
    with_display(rig, controls_, [&](Screen& screen, const DisplayFacts& facts) {
      begin(screen, facts);
      finished = sit({screen, controls_, study_.setup(), options_.timing, options_.tell,
                      [&](const std::string& kind, const std::string& detail) { log(kind, detail); }});
    });
    return finished;
  }

 private:
  void log(const std::string& kind, const std::string& detail) {
    store_->event(session_.id, {now_us(), kind, detail});
  }

  void begin(Screen& screen, const DisplayFacts& facts) {
    const bool verified = options_.timing == Timing::verified;
    const RefreshMeasurement refresh =
        test_display(screen, facts, study_.setup(), background_, verified ? 90 : 6);
    if (verified && !refresh.problem.empty()) {
      refuse(
          "{}, so stimuli would not last as long as they should. `panum rig test` helps to find the cause; "
          "--unverified-timing runs anyway, and is stored",
          refresh.problem);
    }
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

  bool sit(const Booth& booth) {
    Console console(controls_, options_.tell);
    const auto between_trials = [&] {
      for (const Event& note : console.take_notes()) store_->event(session_.id, note);
      if (held_back_ == store_->held_back()) return;
      held_back_ = store_->held_back();
      options_.tell(held_back_ ? fmt::format("warning: another program is reading {0}, or the disk is full, "
                                             "so the latest trials are only in {0}-wal. "
                                             "They are safe, but copy both files or neither.",
                                             options_.database.string())
                               : "the database file holds every trial again");
    };
    const auto person = std::make_shared<Person>(study_.experiment(), booth, tracker_,
                                                 Marker{session_.id, sitting_number_, 0}, between_trials);
    const std::array seats{Seat{session_, person, 0}};
    options_.tell(std::string(Console::help));
    options_.tell("ready");
    bool finished = false;
    do {
      LoopState state;
      state.seq = store_->count("SELECT max(seq) FROM attempt WHERE session = ?", session_.id);
      Schedule schedule = replay_schedule(*store_, session_, study_, &state.previous_factors);
      finished = run_trials(schedule, seats, study_, *store_, std::move(state));
      between_trials();
      // A last trial that is voided in time is shown again.
      finished = finished && !controls_.void_last;
    } while (!finished && attend_to_operator(booth));
    between_trials();
    finished ? store_->finish(session_.id) : log("stopped", "");
    return finished;
  }

  // Returns false if the sitting is to end.
  bool attend_to_operator(const Booth& booth) {
    while (controls_.any()) {
      if (controls_.void_last.exchange(false)) {
        const std::size_t seq = store_->count(
            "SELECT max(seq) FROM outcome WHERE session = ? AND status != 'interrupted'", session_.id);
        if (seq > 0) store_->void_trial(session_.id, seq);
        options_.tell(seq > 0 ? fmt::format("attempt {} is void", seq)
                              : "there is no finished trial to void");
      }
      if (controls_.stop) return false;
      if (!controls_.pause.exchange(false)) continue;
      const std::string problem = tracker_ ? tracker_->problem() : "";
      log("paused", problem);
      options_.tell(problem.empty() ? "paused; Space goes on"
                                    : problem + "\npaused; Space starts the tracker again, and Escape stops");
      if (!problem.empty()) tracker_.reset();
      const bool go_on = booth.say("Paused.\n\nPress Space to go on.", background_);
      if (study_.setup().rig.tracker && !tracker_ && !(go_on && restart_tracker())) controls_.pause = true;
    }
    return true;
  }

  bool restart_tracker() {
    try {
      tracker_ = std::make_unique<Tracker>(*study_.setup().rig.tracker, controls_);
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

// Refuses an experiment that a person could not do on this setup, and returns any warnings.
std::vector<std::string> check_for_people(const Study& study, const Ordering& ordering) {
  const Survey found = survey_for_people(study, ordering);
  std::vector<std::string> lines;
  for (const Problem& problem : found.problems) {
    if (lines.size() < 10 && (problem.finding.kind == Finding::warning) != found.stops_people()) {
      lines.push_back(problem.describe());
    }
  }
  if (found.stops_people()) {
    refuse("{} cannot be shown to a person on {}:\n  {}", study.experiment().name, study.setup().rig.name,
           join(lines, "\n  "));
  }
  return lines;
}

}  // namespace

Survey survey_for_people(const Study& study, const Ordering& ordering, const Progress& progress) {
  const Experiment& experiment = study.experiment();
  check_model_settings(experiment);
  for (const std::string& page : experiment.instructions) {
    at_place(experiment.name + ": instructions",
             [&] { return message_screen(page, 0.5, study.setup().viewing); });
  }
  return survey(experiment, study.setup(), ordering, progress);
}

RefreshMeasurement test_display(Screen& screen, const DisplayFacts& facts, const Setup& setup,
                                double background, int flips) {
  StereoImage blank;
  Stage({background, 0, {Phase()}}, setup).draw({}, blank);
  screen.load(0, blank);
  RefreshMeasurement refresh = measure_refresh(screen, setup.rig.frame_hz(), flips);
  if (!facts.swaps_wait) refresh.problem = "the display does not wait for the monitor's refresh (no vsync)";
  return refresh;
}

Schedule replay_schedule(const Database& database, const Session& session, const Study& study,
                         Values* last_factors) {
  Schedule schedule(study.experiment(), ordering_of(session, study));
  for_each_result(database, session.id, [&](const Result& result) {
    if (result.status == status::interrupted) return true;
    const std::optional<Planned> planned = schedule.next();
    if (!planned || planned->record.id != result.trial.id) {
      trial_of(result.trial);  // names the generator, if that is what has changed
      fail(
          "attempt {} in {} is not the trial that this Panum would have shown, so it cannot continue the "
          "session",
          result.seq, database.path().string());
    }
    if (last_factors != nullptr) *last_factors = planned->trial.key.factors;
    schedule.record(result.status, result.response);
    return true;
  });
  return schedule;
}

bool run_session(const Study& study, const RunOptions& options) {
  const std::string& participant = options.participant.value();
  require_utf8(participant, "--participant");
  if (trim(participant).empty()) refuse("--participant is empty");
  // Locked before the window opens, so that a second run cannot cover the first one's screen.
  std::optional<Store> store;
  if (std::filesystem::exists(options.database)) store.emplace(options.database, Store::Commits::every_row);
  const std::vector<Session> sessions = store ? read_sessions(*store) : std::vector<Session>();
  std::size_t earlier = 0;
  for (const Session& other : sessions) {
    if (!other.is_human() || other.observer != participant) continue;
    if (!is_finished(*store, other.id)) {
      refuse("{} has an unfinished session in {}; continue it with `panum resume`, or use another file",
             participant, options.database.string());
    }
    ++earlier;
  }
  const Seed order_seed = options.seed ? derive_seed(*options.seed, "order", earlier)
                                       : derive_seed(hash(participant), "order", earlier);
  const Session session{"s" + hex(fresh_seed()),
                        std::string(kind::human),
                        participant,
                        {{"latin_row", latin_row_for(participant, sessions)}},
                        study.setup().viewing.ipd_mm,
                        order_seed,
                        0,
                        {},
                        {}};
  for (const std::string& warning : check_for_people(study, ordering_of(session, study))) {
    options.tell("warning: " + warning);
  }
  if (earlier > 0) {
    options.tell(fmt::format("{} has {} in this file already; this adds another", participant,
                             count_of(earlier, "session")));
  }
  return SittingLoop(study, session, options, store).run();
}

bool resume_session(const RunOptions& options) {
  if (!std::filesystem::exists(options.database)) {
    refuse("there is no database at {}", options.database.string());
  }
  std::optional<Store> store(std::in_place, options.database, Store::Commits::every_row);
  std::vector<Session> sessions = read_sessions(*store);
  std::erase_if(sessions, [&](const Session& s) {
    return !s.is_human() || s.observer != options.participant.value_or(s.observer);
  });
  if (sessions.empty()) {
    refuse("{} has no session of {}; start one with `panum run`", options.database.string(),
           options.participant.value_or("a person"));
  }
  std::erase_if(sessions, [&](const Session& s) { return is_finished(*store, s.id); });
  if (sessions.empty()) {
    options.tell("nothing is left to resume");
    return true;
  }
  if (sessions.size() > 1 && !options.participant) {
    std::vector<std::string> people;
    people.reserve(sessions.size());
    for (const Session& session : sessions) people.push_back(session.observer);
    refuse("several sessions are unfinished; choose one with --participant: {}", join(people, ", "));
  }
  const Session& session = sessions.back();
  const Study study = StoredStudies(*store).of(session);
  replay_schedule(*store, session, study);
  options.tell(fmt::format("resuming {} on \"{}\"; the last sitting began at {}", session.observer,
                           study.experiment().title(), read_sittings(*store, session.id).back().started_utc));
  return SittingLoop(study, session, options, store).run();
}

}  // namespace panum
