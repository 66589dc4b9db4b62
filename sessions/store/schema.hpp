#pragma once

#include <array>
#include <string_view>

namespace panum {

inline constexpr int application_id = 0x50414E55;  // "PANU"

/// Each comes after the tables that it refers to.
inline constexpr std::array<std::string_view, 13> table_names{
    "asset",   "session",   "session_asset", "sitting", "trial", "attempt", "attempt_role",
    "outcome", "amendment", "frame",         "sample",  "event", "fact"};

// docs/database.md explains the columns.
inline constexpr const char* tables_since_format_1 = R"(
CREATE TABLE asset(hash TEXT PRIMARY KEY, name TEXT NOT NULL, bytes BLOB NOT NULL) STRICT;
CREATE TABLE session(
  id TEXT PRIMARY KEY, kind TEXT NOT NULL, observer TEXT NOT NULL, params TEXT NOT NULL, ipd_mm REAL NOT NULL,
  order_seed TEXT NOT NULL, noise_seed TEXT NOT NULL, yoked_to TEXT, job_hash TEXT) STRICT;
CREATE TABLE session_asset(
  session TEXT REFERENCES session, role TEXT, asset TEXT NOT NULL REFERENCES asset,
  PRIMARY KEY(session, role)) STRICT, WITHOUT ROWID;
CREATE TABLE sitting(
  session TEXT REFERENCES session, n INTEGER, started_utc TEXT NOT NULL, build TEXT NOT NULL, gl_renderer TEXT,
  measured_hz REAL, clock_source TEXT, overrides TEXT NOT NULL, PRIMARY KEY(session, n)) STRICT, WITHOUT ROWID;
CREATE TABLE trial(id TEXT PRIMARY KEY, spec TEXT NOT NULL, factors TEXT NOT NULL, answer TEXT) STRICT;
CREATE TABLE attempt(
  session TEXT, seq INTEGER, sitting INTEGER NOT NULL, slot INTEGER NOT NULL, block INTEGER NOT NULL,
  track INTEGER NOT NULL, trial TEXT NOT NULL REFERENCES trial,
  PRIMARY KEY(session, seq), FOREIGN KEY(session, sitting) REFERENCES sitting) STRICT, WITHOUT ROWID;
CREATE TABLE outcome(
  session TEXT, seq INTEGER, status TEXT NOT NULL, response TEXT, rt_s REAL, measures TEXT NOT NULL,
  PRIMARY KEY(session, seq), FOREIGN KEY(session, seq) REFERENCES attempt) STRICT, WITHOUT ROWID;
CREATE TABLE amendment(
  session TEXT, seq INTEGER, kind TEXT, measures TEXT NOT NULL,
  PRIMARY KEY(session, seq, kind), FOREIGN KEY(session, seq) REFERENCES outcome) STRICT, WITHOUT ROWID;
CREATE TABLE frame(
  session TEXT, seq INTEGER, n INTEGER, phase TEXT NOT NULL, due_us INTEGER NOT NULL, shown_us INTEGER NOT NULL,
  PRIMARY KEY(session, seq, n)) STRICT, WITHOUT ROWID;
CREATE TABLE event(
  session TEXT REFERENCES session, n INTEGER, sitting INTEGER NOT NULL, seq INTEGER, t_us INTEGER NOT NULL,
  kind TEXT NOT NULL, detail TEXT NOT NULL, PRIMARY KEY(session, n)) STRICT, WITHOUT ROWID;
)";

inline constexpr const char* tables_since_format_2 = R"(
ALTER TABLE frame ADD left_us INTEGER;
ALTER TABLE frame ADD right_us INTEGER;
ALTER TABLE frame ADD lag_us INTEGER;
ALTER TABLE frame ADD left_missed INTEGER;
ALTER TABLE frame ADD right_missed INTEGER;
CREATE TABLE attempt_role(
  session TEXT, seq INTEGER, role TEXT NOT NULL,
  PRIMARY KEY(session, seq), FOREIGN KEY(session, seq) REFERENCES attempt) STRICT, WITHOUT ROWID;
CREATE TABLE sample(
  session TEXT, seq INTEGER, channel TEXT, recording INTEGER, t_us INTEGER, v1 REAL, v2 REAL, v3 REAL, v4 REAL,
  PRIMARY KEY(session, seq, channel, recording, t_us)) STRICT, WITHOUT ROWID;
CREATE TABLE fact(
  session TEXT REFERENCES session, about TEXT, n INTEGER, name TEXT, value TEXT NOT NULL,
  PRIMARY KEY(session, about, n, name)) STRICT, WITHOUT ROWID;
)";

inline constexpr const char* gaze_view = R"(
SELECT session, seq, t_us, v1 AS left_h_deg, v2 AS left_v_deg, v3 AS right_h_deg, v4 AS right_v_deg FROM sample g
WHERE channel = 'gaze' AND recording = (
  SELECT max(recording) FROM sample WHERE session = g.session AND seq = g.seq AND channel = 'gaze');
)";

inline constexpr const char* design_view = R"(
SELECT session, CAST(bytes AS TEXT) AS json FROM session_asset JOIN asset ON hash = asset WHERE role = 'design';
)";

inline constexpr const char* results_view = R"(
SELECT a.session, s.observer, s.kind, a.seq, a.trial AS trial_id,
  CASE WHEN v.kind IS NOT NULL THEN 'voided' ELSE coalesce(o.status, 'interrupted') END AS status,
  o.response, o.response = t.answer AS correct, o.rt_s, t.answer, a.sitting, a.slot, a.block, a.track, t.factors,
  coalesce(json_patch(o.measures, g.measures), o.measures, '{}') AS measures,
  coalesce((SELECT role FROM attempt_role r WHERE r.session = a.session AND r.seq = a.seq), 'main') AS role,
  CASE WHEN v.kind IS NOT NULL THEN 'voided' WHEN o.status IN ('practice', 'catch') THEN 'ok'
    ELSE coalesce(o.status, 'interrupted') END AS fate
FROM attempt a
JOIN session s ON s.id = a.session
JOIN trial t ON t.id = a.trial
LEFT JOIN outcome o ON o.session = a.session AND o.seq = a.seq
LEFT JOIN amendment v ON v.session = a.session AND v.seq = a.seq AND v.kind = 'void'
LEFT JOIN amendment g ON g.session = a.session AND g.seq = a.seq AND g.kind = (
  SELECT max(kind) FROM amendment WHERE session = a.session AND seq = a.seq AND kind BETWEEN 'gaze' AND 'gaze 9999');
)";

}  // namespace panum
