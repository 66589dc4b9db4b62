#include "sessions/store/store.hpp"

#include <sqlite3.h>

#include "sessions/store/format_1.hpp"
#include "sessions/store/queries.hpp"
#include "sessions/store/schema.hpp"
#include "sessions/store/stored_studies.hpp"
#include "stimuli/base/io/files.hpp"
#include "stimuli/base/json.hpp"

namespace panum {

Store::Store(const std::filesystem::path& path, Commits commits)
    : WriterLock(path), Database(path, SQLite::OPEN_READWRITE | SQLite::OPEN_FULLMUTEX), commits_(commits) {
  require_intact();
}

Store::~Store() {
  statements_.clear();
  if (!started_) return;
  // Back to one self-contained file, which also opens from a read-only folder. If another program has it
  // open, this fails and the file stays as it is, whole.
  if (open_since_) connection_->tryExec("ROLLBACK");
  sqlite3_busy_timeout(connection_->getHandle(), 0);
  connection_->tryExec("PRAGMA wal_checkpoint(PASSIVE)");
  connection_->tryExec("PRAGMA journal_mode = DELETE");
}

void Store::bring_up_to_date() {
  if (!has_tables()) {
    execute(fmt::format("{}{} PRAGMA application_id = {};", tables_since_format_1, tables_since_format_2,
                        application_id));
  } else if (format() == 1) {
    migrate_tables_of_format_1(*this);
  } else {
    return;
  }
  execute(fmt::format(
      "CREATE VIEW gaze AS {} CREATE VIEW design AS {} CREATE VIEW results AS {} PRAGMA user_version = {}",
      gaze_view, design_view, results_view, format_version));
  add_missing_designs();
}

void Store::add_missing_designs() {
  StoredStudies studies(*this);
  for (const Session& session : read_sessions(*this)) {
    if (count("SELECT count(*) FROM session_asset WHERE session = ? AND role = 'design'", session.id) > 0) {
      continue;
    }
    insert_asset(session.id, "design", *design_asset(*studies.design_of(session)));
  }
}

void Store::write(const std::function<void()>& inserts) {
  // Earlier rows went with the open transaction, so going on would leave a gap in some session.
  if (!failure_.empty()) fail("{}", failure_);
  try {
    if (!std::exchange(started_, true)) {
      // A write-ahead log lets a database browser read while a person runs. It does not work on network
      // drives, where sweeps write, and a single transaction has no need of it.
      if (commits_ != Commits::at_the_end) execute("PRAGMA journal_mode = WAL");
      execute("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA cache_size = -64000");
    }
    if (!open_since_) {
      execute("BEGIN IMMEDIATE");
      open_since_ = std::chrono::steady_clock::now();
      bring_up_to_date();
    }
    inserts();
  } catch (const SQLite::Exception& error) {
    connection_->tryExec("ROLLBACK");
    open_since_.reset();
    const int code = error.getErrorCode() & 0xff;
    const char* advice = code == SQLITE_BUSY
                             ? "; another program is holding the file, so close it there"
                             : (code == SQLITE_FULL || code == SQLITE_IOERR ? "; the disk may be full" : "");
    const std::string failure = fmt::format("cannot save to {}: {}{}. All that was saved before is safe",
                                            path().string(), error.what(), advice);
    if (commits_ != Commits::every_row) failure_ = failure;
    fail("{}", failure);
  }
}

void Store::save(const std::function<void()>& inserts) {
  const std::lock_guard lock(saving_);
  write(inserts);
  if (commits_ == Commits::every_row) commit();
}

void Store::commit() {
  if (!open_since_) return;
  write([&] {
    execute("COMMIT");
    open_since_.reset();
  });
  if (commits_ != Commits::every_row) return;
  // Otherwise a copy of the main file alone, made after a crash, would lack these rows.
  int logged = 0;
  int copied = 0;
  const int result = sqlite3_wal_checkpoint_v2(connection_->getHandle(), nullptr, SQLITE_CHECKPOINT_PASSIVE,
                                               &logged, &copied);
  held_back_ = result != SQLITE_OK || copied < logged;
}

template <class... Args>
void Store::insert(const char* sql, const Args&... values) {
  SQLite::Statement& statement = statements_.try_emplace(sql, *connection_, sql).first->second;
  statement.tryReset();
  bind_all(statement, values...);
  statement.exec();
}

void Store::insert_asset(const std::string& session, const std::string& role, const Asset& asset) {
  const std::string name = std::filesystem::path(asset.name).filename().string();
  const std::string key = asset_key(name, asset.hash);
  if (count("SELECT count(*) FROM asset WHERE hash = ?", key) == 0) {
    SQLite::Statement statement = query("INSERT INTO asset VALUES(?, ?, ?)", key, name);
    statement.bindNoCopy(3, asset.bytes.data(), static_cast<int>(asset.bytes.size()));
    statement.exec();
  }
  insert("INSERT OR IGNORE INTO session_asset VALUES(?, ?, ?)", session, role, key);
}

void Store::insert_facts(const std::string& session, std::string_view about, std::size_t n,
                         const Values& facts) {
  for (const auto& [name, value] : facts) {
    insert("INSERT OR IGNORE INTO fact VALUES(?, ?, ?, ?, ?)", session, about, n, name,
           json_of(value).dump());
  }
}

void Store::insert_sample(const std::string& session, std::size_t seq, const std::string& channel,
                          std::size_t recording, const Sample& sample) {
  const auto& [v1, v2, v3, v4] = sample.values;
  insert("INSERT INTO sample VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?)", session, seq, channel, recording,
         sample.time_us, v1, v2, v3, v4);
}

void Store::insert_event(const std::string& session, std::optional<std::size_t> seq, const Event& event) {
  if (!sitting_of_.contains(session)) {
    sitting_of_[session] = count("SELECT max(n) FROM sitting WHERE session = ?", session);
  }
  insert(
      "INSERT INTO event VALUES(?1, (SELECT coalesce(max(n), 0) + 1 FROM event WHERE session = ?1), ?2, ?3, "
      "?4, ?5, ?6)",
      session, sitting_of_.at(session), seq, event.time_us, event.kind, event.detail);
  if (event.facts.empty()) return;
  insert_facts(session, "event", count("SELECT max(n) FROM event WHERE session = ?", session), event.facts);
}

void Store::insert_frame(const std::string& session, std::size_t seq, std::size_t n, const std::string& phase,
                         const FrameRecord& frame) {
  if (!frame.eyes) {
    return insert("INSERT INTO frame(session, seq, n, phase, due_us, shown_us) VALUES(?, ?, ?, ?, ?, ?)",
                  session, seq, n, phase, frame.due_us, frame.shown_us);
  }
  const auto& [left, right] = *frame.eyes;
  insert("INSERT INTO frame VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", session, seq, n, phase, frame.due_us,
         frame.shown_us, left.shown_us, right.shown_us, frame.lag_us, left.missed_refreshes,
         right.missed_refreshes);
}

void Store::insert_gaze(const std::string& session, std::size_t seq, std::size_t recording,
                        std::span<const GazeSample> gaze) {
  for (const GazeSample& sample : gaze) {
    const Sample angles{sample.time_us,
                        {sample.horizontal_deg[left_eye], sample.vertical_deg[left_eye],
                         sample.horizontal_deg[right_eye], sample.vertical_deg[right_eye]}};
    insert_sample(session, seq, "gaze", recording, angles);
  }
}

std::optional<std::size_t> Store::begin(const Session& session, const SessionAssets& assets,
                                        const Sitting& sitting) {
  if (has_tables() && is_finished(*this, session.id)) return std::nullopt;
  save([&] {
    insert("INSERT OR IGNORE INTO session VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?)", session.id, session.kind,
           session.observer, json_of(session.params).dump(), session.ipd_mm, hex(session.order_seed),
           hex(session.noise_seed), session.yoked_to, session.job_hash);
    for (const auto& [role, asset] : assets) insert_asset(session.id, role, *asset);
    insert_facts(session.id, "session", 0, session.facts);
    const std::size_t number = sitting_of_[session.id] =
        1 + count("SELECT count(*) FROM sitting WHERE session = ?", session.id);
    insert("INSERT INTO sitting VALUES(?, ?, ?, ?, ?, ?, ?, ?)", session.id, number, sitting.started_utc,
           sitting.build, sitting.gl_renderer, sitting.measured_hz, sitting.clock_source, sitting.overrides);
    insert_facts(session.id, "sitting", number, sitting.facts);
  });
  return count_attempts(*this, session.id);
}

void Store::attempt(const std::string& session, std::size_t seq, const ScheduledTrial& scheduled) {
  // Stop between trials, while the last one could still be saved.
  if (commits_ == Commits::every_row && std::filesystem::space(path()).available < 4 * megabyte) {
    fail(
        "the disk that holds {} is nearly full. Every finished trial is saved; make room, then `panum "
        "resume`",
        path().string());
  }
  save([&] {
    const TrialRecord& trial = scheduled.record;
    insert("INSERT OR IGNORE INTO trial VALUES(?, ?, ?, ?)", trial.id, trial.spec, trial.factors,
           trial.answer);
    insert("INSERT INTO attempt VALUES(?, ?, ?, ?, ?, ?, ?)", session, seq, sitting_of_.at(session),
           scheduled.slot, scheduled.block, scheduled.condition, trial.id);
    if (scheduled.role != Role::main) {
      insert("INSERT INTO attempt_role VALUES(?, ?, ?)", session, seq, name_of(scheduled.role));
    }
  });
}

void Store::outcome(const std::string& session, std::size_t seq, const ScheduledTrial& scheduled,
                    const Outcome& outcome) {
  save([&] {
    insert("INSERT INTO outcome VALUES(?, ?, ?, ?, ?, ?)", session, seq,
           status_of(scheduled.role, outcome.fate), outcome.response.text(), outcome.rt_s,
           json_of(outcome.measures).dump());
    for (const Event& event : outcome.events) insert_event(session, seq, event);
    for (const auto& [channel, samples] : outcome.series) {
      for (const Sample& sample : samples) insert_sample(session, seq, channel, 1, sample);
    }
    if (!keeps_gaze) return;
    for (std::size_t n = 0; n < outcome.frames.size(); ++n) {
      const FrameRecord& frame = outcome.frames[n];
      const std::string phase =
          frame.phase == FrameRecord::blank
              ? "blank"
              : scheduled.trial.shown.phases[static_cast<std::size_t>(frame.phase)].name;
      insert_frame(session, seq, n, phase, frame);
    }
    insert_gaze(session, seq, 1, outcome.gaze);
  });
  const bool batch_is_due = commits_ == Commits::in_batches &&
                            std::chrono::steady_clock::now() - *open_since_ > std::chrono::seconds(2);
  if (batch_is_due) commit();
}

void Store::finish(const std::string& session) { event(session, {0, finished_event, ""}); }

void Store::event(const std::string& session, const Event& event) {
  save([&] { insert_event(session, std::nullopt, event); });
}

void Store::void_trial(const std::string& session, std::size_t seq) {
  save([&] { insert("INSERT OR IGNORE INTO amendment VALUES(?, ?, 'void', '{}')", session, seq); });
}

void Store::supersede(const std::string& session, const std::string& successor) {
  write([&] {
    insert("INSERT OR IGNORE INTO amendment SELECT session, seq, 'void', '{}' FROM outcome WHERE session = ?",
           session);
    insert_event(session, std::nullopt, {0, superseded_event, successor});
  });
}

void Store::attach_gaze(const std::string& session, std::size_t seq, std::span<const GazeSample> gaze,
                        const Values& measures, const std::vector<std::string>& withdrawn) {
  write([&] {
    const std::size_t recording =
        1 + count("SELECT max(recording) FROM sample WHERE session = ? AND seq = ? AND channel = 'gaze'",
                  session, seq);
    // The results view patches the outcome's measures with these, and null takes one away.
    Json patch = json_of(measures);
    for (const std::string& name : withdrawn) patch.emplace(name, nullptr);
    insert("INSERT INTO amendment VALUES(?, ?, ?, ?)", session, seq,
           recording == 1 ? "gaze" : fmt::format("gaze {:04}", recording), patch.dump());
    insert_gaze(session, seq, recording, gaze);
  });
}

}  // namespace panum
