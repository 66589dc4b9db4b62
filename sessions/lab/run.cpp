#include "sessions/lab/run.hpp"

#include <set>

#include "sessions/lab/readiness.hpp"
#include "sessions/lab/sitting.hpp"
#include "sessions/store/participant_ids.hpp"
#include "sessions/store/queries.hpp"
#include "sessions/store/stored_studies.hpp"
#include "stimuli/base/io/files.hpp"
#include "stimuli/base/text.hpp"

#include "sessions/lab/equipment.hpp"
#include "sessions/lab/participant_record.hpp"
#include "sessions/store/visits.hpp"

namespace panum {
namespace {

Ordering ordering_of(const Session& session, const Study& study) {
  const auto row = session.params.find(session.is_human() ? "latin_row" : "observer_number");
  const auto draws = session.params.find("draw_seed");
  return {.seed = session.order_seed,
          .latin_row =
              row == session.params.end() ? 0 : static_cast<std::size_t>(std::get<double>(row->second)) - 1,
          .max_retries = study.apparatus().rig.max_repeats,
          .draw_seed = draws == session.params.end() ? std::nullopt
                                                     : std::optional(parse_hex(to_text(draws->second)))};
}

bool is_over(const Database& database, const Session& session) {
  return is_finished(database, session.id) || is_closed(database, session.id);
}

// P07 takes row 7. An ID without a number takes the row after those of the file's other people.
double latin_row_for(const std::string& participant, const std::vector<Session>& sessions) {
  const std::string digits = participant.substr(participant.find_last_not_of("0123456789") + 1);
  if (const auto number = parse_number(digits); number && *number >= 1 && *number < 1e15) return *number;
  std::set<std::string> people;
  for (const Session& session : sessions) {
    if (session.observer != participant) people.insert(session.observer);
  }
  return static_cast<double>(people.size() + 1);
}

std::string file_name(const std::string& path) { return std::filesystem::path(path).filename().string(); }

// The participant's sessions so far. Refuses what looks like a slip.
std::size_t count_earlier(const Database& database, const std::vector<Session>& sessions, const Study& study,
                          const RunOptions& options) {
  const std::string& participant = *options.participant;
  const std::string file = options.database.string();
  require_distinct_id(participant, ids_of_people(sessions), file);
  std::size_t earlier = 0;
  bool same_stimuli = false;
  std::optional<double> other_ipd_mm;
  for (const Session& other : sessions) {
    if (other.observer != participant) continue;
    const Study stored = StoredStudies(database).of(other);
    if (!is_over(database, other) && stored.experiment().name == file_name(study.experiment().name)) {
      refuse(
          "{} has an unfinished session of {} in {}; continue it with `panum resume`, or end it with `panum "
          "close`",
          participant, stored.experiment().name, file);
    }
    if (other.known_ipd_mm() && other.ipd_mm != study.apparatus().viewing.ipd_mm) other_ipd_mm = other.ipd_mm;
    same_stimuli = same_stimuli || (stored.experiment_hash() == study.experiment_hash() &&
                                    !study.experiment().has_own_draws());
    ++earlier;
  }
  if (other_ipd_mm && !options.lacks_ipd) {
    options.tell(fmt::format("warning: --ipd-mm is {}, and in an earlier session of {} it was {}",
                             study.apparatus().viewing.ipd_mm, participant, *other_ipd_mm));
  }
  if (earlier > 0) {
    options.tell(fmt::format("{} has {} in this file already; this adds another{}", participant,
                             count_of(earlier, "session"),
                             same_stimuli ? ", with the same stimuli (--set seed=N gives new ones)" : ""));
  }
  return earlier;
}

// Those of people, less the false starts: sessions that were stopped before their first trial, unless one is
// the latest and `with_latest` is set.
std::vector<Session> read_people(const Database& database, bool with_latest) {
  std::vector<Session> sessions = read_current_sessions(database);
  std::erase_if(sessions, std::not_fn(&Session::is_human));
  const std::string latest = with_latest && !sessions.empty() ? sessions.back().id : "";
  std::erase_if(sessions, [&](const Session& s) {
    return s.id != latest && last_finished_attempt(database, s.id) == 0;
  });
  return sessions;
}

// Only a file's name is stored, so it is looked for in the current folder and beside the database.
void tell_of_edits(const Study& study, const RunOptions& options) {
  for (const char* role : {"experiment", "rig"}) {
    const AssetPointer stored = study.assets().at(role);
    for (const std::filesystem::path& path :
         std::set{std::filesystem::path(stored->name), options.database.parent_path() / stored->name}) {
      if (std::filesystem::is_regular_file(path) &&
          (std::filesystem::file_size(path) != stored->bytes.size() ||
           read_file(path, max_experiment_bytes) != stored->bytes)) {
        options.tell(
            fmt::format("{} has changed since the session began; the stored version is used", path.string()));
      }
    }
  }
}

void tell_of_mended_layers(const Database& database, const Session& session, const Study& study,
                           const Tell& tell) {
  try {
    for_each_result(database, session.id, [&](const Result& result) {
      const Trial trial = trial_of(result.trial);
      const Renderer renderer(trial.shown, study.apparatus());
      for (std::size_t phase = 0; phase < trial.shown.phases.size(); ++phase) {
        renderer.require_drawable(phase);
      }
      return true;
    });
  } catch (const InputError& error) {
    tell(fmt::format("warning: {}. The remaining trials are drawn without that fault", error.what()));
  }
}

// The one that the options pick out; nothing if none is left.
std::optional<Session> unfinished_session(const Database& database, const RunOptions& options,
                                          const std::optional<std::string>& session_id) {
  std::vector<Session> sessions = read_people(database, true);
  std::erase_if(sessions, [&](const Session& s) {
    return s.observer != options.participant.value_or(s.observer) || s.id != session_id.value_or(s.id);
  });
  if (sessions.empty()) {
    refuse("{} has no session of {}; start one with `panum run`", options.database.string(),
           options.participant.value_or("a person") + (session_id ? " with the id " + *session_id : ""));
  }
  std::erase_if(sessions, [&](const Session& s) { return is_over(database, s); });
  if (sessions.empty()) return std::nullopt;
  if (sessions.size() == 1) return sessions.front();
  StoredStudies studies(database);
  std::string choices;
  for (const Session& session : sessions) {
    choices += fmt::format("\n  {}  {}  {}", session.id, session.observer, studies.design_of(session)->name);
  }
  refuse("several sessions are unfinished; choose one with --participant or --session:{}", choices);
}

void require_equipment(const Study& study) {
  for (const Finding& finding : equipment_findings(study)) {
    if (finding.kind != Finding::warning) throw InputError(finding.text);
  }
}

// A Store would make one.
void require_existing(const std::filesystem::path& database) {
  if (!std::filesystem::exists(database)) refuse("there is no database at {}", database.string());
}

}  // namespace

Schedule restore_schedule(const Database& database, const Session& session, const Study& study,
                          Values* last_factors) {
  Schedule schedule(study.experiment(), ordering_of(session, study));
  for_each_result(database, session.id, [&](const Result& result) {
    if (result.fate == Fate::interrupted) return true;
    if (study.experiment().counters.contains(break_counter)) {
      schedule.set_trials_since_break(
          static_cast<std::size_t>(Json::parse(result.trial.factors).value(break_counter, 1.0)));
    }
    const std::optional<ScheduledTrial> scheduled = schedule.next();
    const bool is_same = scheduled && (scheduled->record.id == result.trial.id ||
                                       differ_only_by_release(scheduled->record, result.trial));
    if (!is_same) {
      trial_of(result.trial);  // names the generator, if that is what has changed
      fail(
          "attempt {} in {} is not the trial that this Panum would have shown, so it cannot continue the "
          "session; `panum close` ends it, and keeps its trials",
          result.seq, database.path().string());
    }
    if (last_factors != nullptr) *last_factors = scheduled->trial.answer_key.factors;
    schedule.record(result.outcome(scheduled->trial.task.kind() == AnswerKind::number));
    return true;
  });
  // Whatever stopped the trials has let the adaptation fade.
  schedule.set_trials_since_break(1);
  return schedule;
}

bool run_session(const Study& for_anyone, const RunOptions& options, const Registry& registry) {
  const std::string& participant = options.participant.value();
  require_utf8(participant, "--participant");
  if (trim(participant).empty()) refuse("--participant is empty");
  // Locked before the window opens, so that a second run cannot cover the first one's screen.
  std::optional<Store> store;
  if (std::filesystem::exists(options.database)) store.emplace(options.database, Store::Commits::every_row);
  std::vector<Session> sessions = store ? read_people(*store, false) : std::vector<Session>();
  if (store) sort_visits(*store, sessions);
  const std::size_t earlier = store ? count_earlier(*store, sessions, for_anyone, options) : 0;
  require_equipment(for_anyone);
  std::vector<Session> own = sessions;
  std::erase_if(own, [&](const Session& other) { return other.observer != participant; });
  const ParticipantRecord record =
      gather_record(for_anyone, store ? &*store : nullptr, own, options, registry);
  const Study study = for_anyone.with_ipd(record.ipd_mm).with_participant(record.values);

  const Seed order_seed = options.seed ? derive_seed(*options.seed, "order", earlier)
                                       : derive_seed(hash(participant), "order", earlier);
  Session session{.id = "s" + hex(fresh_seed()),
                  .kind = std::string(kind::human),
                  .observer = participant,
                  .params = {{"latin_row", latin_row_for(participant, sessions)}},
                  .ipd_mm = study.apparatus().viewing.ipd_mm,
                  .order_seed = order_seed};
  session.add_participant_values(record.values);
  if (record.visit > 1) session.facts[counted_visit_fact] = record.visit;
  // Not from the ID, which is the same when someone is tested again into a new file.
  if (study.experiment().has_own_draws() && !options.seed) session.params["draw_seed"] = hex(fresh_seed());
  const Survey found = survey_for_people(study, ordering_of(session, study), registry);
  require_possible(study, found);
  for (const std::string& warning : found.warnings()) options.tell("warning: " + warning);
  return run_sitting(study, session, options, store);
}

std::optional<bool> resume_session(const RunOptions& options, const std::optional<std::string>& session_id) {
  require_existing(options.database);
  std::optional<Store> store(std::in_place, options.database, Store::Commits::every_row);
  const std::optional<Session> found = unfinished_session(*store, options, session_id);
  if (!found) return std::nullopt;
  const Session& session = *found;
  const Study study = StoredStudies(*store).of(session);
  at_place("this session cannot go on, and `panum close` ends it", [&] { study.require_calibration(); });
  restore_schedule(*store, session, study);
  options.tell(fmt::format("resuming {} on \"{}\" after {}; the last sitting began at {}", session.observer,
                           study.experiment().title(),
                           count_of(count_usable(*store, session.id), "usable trial"),
                           read_sittings(*store, session.id).back().started_utc));
  tell_of_edits(study, options);
  tell_of_mended_layers(*store, session, study, options.tell);
  return run_sitting(study, session, options, store);
}

std::optional<Session> close_session(const RunOptions& options,
                                     const std::optional<std::string>& session_id) {
  require_existing(options.database);
  Store store(options.database, Store::Commits::every_row);
  std::optional<Session> session = unfinished_session(store, options, session_id);
  if (session) store.event(session->id, {0, closed_event, "at " + Sitting::now().started_utc});
  return session;
}

}  // namespace panum
