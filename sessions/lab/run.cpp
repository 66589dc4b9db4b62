#include "sessions/lab/run.hpp"

#include <set>

#include "sessions/lab/readiness.hpp"
#include "sessions/lab/sitting.hpp"
#include "sessions/store/queries.hpp"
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

}  // namespace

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
  const Survey found = survey_for_people(study, ordering_of(session, study));
  require_possible(study, found);
  for (const std::string& warning : found.warnings()) options.tell("warning: " + warning);
  if (earlier > 0) {
    options.tell(fmt::format("{} has {} in this file already; this adds another", participant,
                             count_of(earlier, "session")));
  }
  return run_sitting(study, session, options, store);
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
  return run_sitting(study, session, options, store);
}

}  // namespace panum
