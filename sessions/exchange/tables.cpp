#include "sessions/exchange/tables.hpp"

#include "engine/tasks/task_types.hpp"
#include "models/library/built_in.hpp"
#include "sessions/core/observer.hpp"
#include "sessions/core/study.hpp"
#include "sessions/exchange/column_mapping.hpp"
#include "sessions/store/queries.hpp"
#include "sessions/store/stored_studies.hpp"
#include "stimuli/base/json.hpp"
#include "stimuli/base/text.hpp"

#include "sessions/store/visits.hpp"

namespace panum {
namespace {

Field field_of(const SQLite::Column& column) {
  if (column.isNull()) return std::nullopt;
  return column.isText() ? Value(column.getString()) : Value(column.getDouble());
}

TidyTable from_sql(const Database& database, std::string name, const std::string& sql,
                   std::vector<Column> columns) {
  return {std::move(name), std::move(columns),
          [&database, sql](const std::string& session, const TidyTable::Visit& visit) {
            std::vector<Field> fields;
            for (auto row = database.query(sql, session); row.executeStep(); fields.clear()) {
              for (int i = 0; i < row.getColumnCount(); ++i) fields.push_back(field_of(row.getColumn(i)));
              visit(fields);
            }
          }};
}

TidyTable frames_table(const Database& database, const Column& session, const Column& seq,
                       const std::string& clock) {
  std::vector<Column> columns{session,
                              seq,
                              {"n", "integer", "counts the attempt's flips from 0"},
                              {"phase", "text", "its name, or blank after the last"},
                              {"due_us", "integer", clock},
                              {"shown_us", "integer", "when the flip came, for whichever eye saw it first"}};
  if (database.count("SELECT 1 FROM frame WHERE left_us NOT NULL") > 0) {
    columns.insert(columns.end(),
                   {{"left_us", "integer", "when the left eye's image was shown"},
                    {"right_us", "integer", "when the right eye's was"},
                    {"lag_us", "integer", "right less left; empty if one time stands for both"},
                    {"left_missed", "integer", "the refreshes by which the left eye's was late"},
                    {"right_missed", "integer", "the same for the right eye's"}});
  }
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const Column& column : columns) names.push_back(column.name);
  return from_sql(database, "frames",
                  fmt::format("SELECT {} FROM frame WHERE session = ? ORDER BY seq, n", join(names, ", ")),
                  columns);
}

// A name that ends in * is a prefix.
std::map<std::string, std::string> known_measures() {
  std::map<std::string, std::string> known{
      {"turn_azimuth_deg", "where the model turned, rightwards"},
      {"turn_elevation_deg", "where the model turned, upwards"},
      {"gaze_rejected", "why measures of gaze are missing: blink, saccade or no_samples"},
      {"gaze_noise_arcmin", "SD of vergence in the 100 ms before onset"},
      {std::string(probability_prefix) + "*", "the simulated observer's chance of that response"}};
  for (const TaskType& type : task_types()) known.insert(type.measures.begin(), type.measures.end());
  for (const ModelType& type : built_in_models()) known.insert(type.measures.begin(), type.measures.end());
  return known;
}

std::string meaning_of_measure(const std::string& name) {
  static const std::map<std::string, std::string> known = known_measures();
  for (const auto& [pattern, meaning] : known) {
    const bool matches =
        pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern;
    if (matches) return meaning;
  }
  return "reported by the model";
}

// For each session, what is the same in all of its trials.
struct SessionValues {
  std::vector<Column> columns{
      {visit_name, "integer", "counts the participant's sessions of this experiment from 1"},
      {"experiment", "text", "its file"},
      {"ipd_mm", "number", "eye separation, if known"}};
  std::map<std::string, Values> by_session;
  // Whether any experiment keeps a participant's record.
  bool has_entries = false;

  explicit SessionValues(const Database& database) {
    std::vector<Session> sessions = read_sessions(database);
    number_visits(database, sessions);
    StoredStudies studies(database);
    for (const Session& session : sessions) {
      Values& values = by_session[session.id] = session.participant_values();
      values["experiment"] = studies.design_of(session)->name;
      if (session.known_ipd_mm()) values["ipd_mm"] = session.ipd_mm;
      for (const auto& [name, value] : values) {
        auto column = std::ranges::find(columns, name, &Column::name);
        if (column == columns.end()) {
          column = columns.insert(column, {name, "number", "from the participant's record"});
          has_entries = true;
        }
        if (!std::holds_alternative<double>(value)) column->type = "text";
      }
    }
  }

  void add_fields(const std::string& session, std::span<const Column> wanted,
                  std::vector<Field>& fields) const {
    const Values& values = by_session.at(session);
    for (const Column& column : wanted) {
      const auto found = values.find(column.name);
      fields.push_back(found == values.end() ? Field() : Field(found->second));
    }
  }
};

constexpr std::string_view known_ipd_sql = "iif(json_extract(params, '$.ipd_is_assumed'), NULL, ipd_mm)";

TidyTable participants_table(const Database& database, const std::shared_ptr<const SessionValues>& record) {
  std::vector<Column> columns{{"session", "text", "as in trials"}, {"observer", "text", "as in trials"}};
  columns.insert(columns.end(), record->columns.begin(), record->columns.end());
  const auto rows = [&database, record](const std::string& session, const TidyTable::Visit& visit) {
    for (auto row = database.query("SELECT observer FROM session WHERE id = ? AND EXISTS (SELECT 1 FROM "
                                   "outcome WHERE session = id AND status != 'interrupted')",
                                   session);
         row.executeStep();) {
      std::vector<Field> fields{session, field_of(row.getColumn(0))};
      record->add_fields(session, record->columns, fields);
      visit(fields);
    }
  };
  return {"participants", std::move(columns), rows};
}

// The experiments' own columns in their order, then whatever else observers reported.
std::vector<Column> own_columns(const Database& database, bool& numeric_responses) {
  std::vector<Column> columns;
  const auto add = [&](const std::string& own_name, const std::string& meaning) -> Column& {
    const std::string name = exported_name(own_name);
    const auto found =
        std::ranges::find(columns, lower_case(name), [](const Column& c) { return lower_case(c.name); });
    return found != columns.end() ? *found : columns.emplace_back(Column{name, "number", meaning});
  };
  StoredStudies studies(database);
  for (const Session& session : read_sessions(database)) {
    const std::shared_ptr<const Design> design = studies.design_of(session);
    for (const DesignColumn& column : design->columns) {
      add(column.name, "a factor, table column, varied level or draw of the experiment");
    }
    for (const DesignMeasure& measure : design->measures) add(measure.name, measure.meaning);
    for (const DesignMeasure& extra : design->extras) add(extra.name, extra.meaning);
    numeric_responses = numeric_responses && design->has_numeric_responses();
  }
  for (const auto& [table, json] :
       {std::pair("trial", "factors"), {"outcome", "measures"}, {"amendment", "measures"}}) {
    const std::string sql = fmt::format(
        "SELECT DISTINCT j.key, j.type IN ('true', 'false') OR (j.type = 'text' AND j.value != '') FROM {}, "
        "json_each({}) j WHERE j.type != 'null' ORDER BY 1",
        table, json);
    for (auto row = database.query(sql); row.executeStep();) {
      Column& column = add(row.getColumn(0).getString(), meaning_of_measure(row.getColumn(0).getString()));
      if (row.getColumn(1).getInt() != 0) column.type = "text";
    }
  }
  return columns;
}

TidyTable trials_table(const Database& database, const std::shared_ptr<const SessionValues>& record) {
  bool numeric = true;
  const std::vector<Column> own = own_columns(database, numeric);
  std::vector<Column> columns{
      {"session", "text", "one observer's run through one experiment"},
      {"observer", "text", "the participant's ID as typed, or the model"},
      {"kind", "text", "human, model, or oracle (simulated, and told the answer)"},
      {"seq", "integer", "counts the session's attempts from 1"},
      {"trial_id", "text", "the same for everyone who saw this very trial"},
      {"status", "text",
       "ok, practice, catch, timeout, unfused, bad_timing, aborted, voided or interrupted; analyse only ok"},
      {"response", numeric ? "number" : "text", "the option chosen, or the number given"},
      {"correct", "integer", "1 or 0; empty if there is no right answer or no response"},
      {"rt_s", "number", "seconds from the onset flip of the response phase to key-down; empty for models"}};
  const std::size_t fixed = columns.size();
  std::map<std::string, std::size_t> index_of;
  for (const Column& column : own) {
    index_of[lower_case(column.name)] = columns.size();
    columns.push_back(column);
  }
  columns.push_back({"right_answer", "text", "the option that was right"});
  columns.push_back({"block_number", "integer", "from 1; practice is 0"});
  const std::size_t last_fixed = columns.size() - 2;
  const char* hidden_roles =
      "SELECT 1 FROM attempt_role JOIN results r USING (session, seq) WHERE r.status != r.role";
  const bool has_roles = database.count(hidden_roles) > 0 && !index_of.contains(role_column);
  if (has_roles) {
    columns.push_back({role_column, "text", "main, practice or catch, whatever became of the trial"});
  }

  // An experiment's own column keeps its name.
  std::vector<Column> of_session = record->columns;
  std::erase_if(of_session, [&](const Column& column) {
    return std::ranges::contains(columns, lower_case(column.name),
                                 [](const Column& other) { return lower_case(other.name); });
  });
  const std::size_t width = columns.size();
  columns.insert(columns.end(), of_session.begin(), of_session.end());

  const auto rows = [&database, index_of, fixed, last_fixed, has_roles, numeric, width, record, of_session](
                        const std::string& session, const TidyTable::Visit& visit) {
    for (auto row = database.query(
             "SELECT session, observer, kind, seq, trial_id, status, response, correct, rt_s, "
             "answer, block, factors, measures, role FROM results WHERE session = ? ORDER BY seq",
             session);
         row.executeStep();) {
      std::vector<Field> fields(width);
      for (std::size_t i = 0; i < fixed + 2; ++i) {
        fields[i < fixed ? i : last_fixed + (i - fixed)] = field_of(row.getColumn(static_cast<int>(i)));
      }
      if (has_roles) fields.back() = row.getColumn("role").getString();
      if (Field& response = fields[6]; response && numeric) response = parse_number(to_text(*response));
      for (const char* json : {"factors", "measures"}) {
        for (auto& [name, value] : values_of(Json::parse(row.getColumn(json).getText()))) {
          if (value != Value("")) fields[index_of.at(lower_case(exported_name(name)))] = std::move(value);
        }
      }
      record->add_fields(session, of_session, fields);
      visit(fields);
    }
  };
  return {"trials", std::move(columns), rows};
}

}  // namespace

std::vector<std::string> TidyTable::names() const {
  std::vector<std::string> all;
  all.reserve(columns.size());
  for (const Column& column : columns) all.push_back(column.name);
  return all;
}

std::vector<TidyTable> tidy_tables(const Database& database) {
  const Column session{"session", "text", "as in trials"};
  const Column seq{"seq", "integer", "the attempt, as in trials"};
  const std::string clock = "microseconds on the sitting's clock; for a model, from the start of the trial";
  const std::string angle =
      "degrees from the centre of that eye's image, right or up; empty if the eye was lost";
  const auto asset = [](const char* role, const char* what) {
    return fmt::format(
        "(SELECT {} FROM session_asset JOIN asset ON hash = asset WHERE session = s.id AND role = '{}')",
        what, role);
  };
  const auto record = std::make_shared<const SessionValues>(database);
  std::vector<TidyTable> tables{
      trials_table(database, record),
      from_sql(
          database, "sessions",
          fmt::format("SELECT id, observer, kind, {}, {}, {}, {}, params, 'x' || order_seed, 'x' || "
                      "noise_seed, yoked_to, (SELECT min(started_utc) FROM sitting WHERE session = s.id), "
                      "EXISTS (SELECT 1 FROM event WHERE session = s.id AND kind = 'finished'), (SELECT "
                      "max(overrides) FROM sitting WHERE session = s.id) FROM session s WHERE id = ?",
                      fmt::format("coalesce({}, {})", asset("experiment", "name"),
                                  asset("design", "json_extract(CAST(bytes AS TEXT), '$.name')")),
                      asset("overrides", "CAST(bytes AS TEXT)"), asset("rig", "name"), known_ipd_sql),
          {session,
           {"observer", "text", "as in trials"},
           {"kind", "text", "as in trials"},
           {"experiment", "text", "its file"},
           {"set", "text", "the --set values, as JSON"},
           {"rig", "text", "its file"},
           {"ipd_mm", "number", "eye separation, if known"},
           {"params", "text", "all of a model's parameters, as JSON"},
           {"order_seed", "text", "hexadecimal"},
           {"noise_seed", "text", "hexadecimal"},
           {"yoked_to", "text", "the session whose trials this one replayed"},
           {"started_utc", "text", "ISO 8601"},
           {"finished", "integer", "1 or 0"},
           {"overrides", "text", "unverified-timing, if any sitting had it"}}),
      from_sql(database, "sittings",
               "SELECT s.*, (SELECT min(seq) FROM attempt a WHERE a.session = s.session AND a.sitting = s.n) "
               "FROM sitting s WHERE session = ? ORDER BY n",
               {session,
                {"sitting", "integer", "one for each start or resume"},
                {"started_utc", "text", "ISO 8601"},
                {"build", "text", "the version of Panum"},
                {"gl_renderer", "text", "the graphics driver, and bits per colour"},
                {"measured_hz", "number", "frames a second, at the start"},
                {"clock_source", "text",
                 "wp_presentation or glx_oml (the display's own flip times), or swap_finish"},
                {"overrides", "text", "unverified-timing, or empty"},
                {"first_seq", "integer", "its first attempt"}}),
      frames_table(database, session, seq, clock),
      from_sql(database, "gaze",
               "SELECT *, left_h_deg - right_h_deg FROM gaze WHERE session = ? ORDER BY seq, t_us",
               {session,
                seq,
                {"t_us", "integer", clock},
                {"left_h_deg", "number", angle},
                {"left_v_deg", "number", angle},
                {"right_h_deg", "number", angle},
                {"right_v_deg", "number", angle},
                {"vergence_deg", "number", "left minus right; positive is converged"}}),
      from_sql(database, "events", "SELECT * FROM event WHERE session = ? ORDER BY n",
               {session,
                {"n", "integer", "counts the session's events"},
                {"sitting", "integer", "as in sittings"},
                seq,
                {"t_us", "integer", clock},
                {"kind", "text",
                 "such as check, note, message, paused, early_key, held_key, hold, release, mark or tone"},
                {"detail", "text", "the key, option or text"}}),
  };
  if (database.count("SELECT 1 FROM sample WHERE channel != 'gaze'") > 0) {
    tables.push_back(from_sql(database, "samples",
                              "SELECT session, seq, channel, t_us, v1, v2, v3, v4 FROM sample WHERE session "
                              "= ? AND channel != 'gaze' ORDER BY seq, channel, t_us",
                              {session,
                               seq,
                               {"channel", "text",
                                "setting, shown_setting, pointer, joystick, live_gaze, live_eyes, held, or "
                                "the name of a tracking measure"},
                               {"t_us", "integer", clock},
                               {"v1", "number", "the value from then on"},
                               {"v2", "number", "a channel's second value, if it has one"},
                               {"v3", "number", "its third"},
                               {"v4", "number", "its fourth"}}));
  }
  if (record->has_entries) tables.push_back(participants_table(database, record));
  if (database.count("SELECT 1 FROM fact") > 0) {
    tables.push_back(
        from_sql(database, "facts",
                 "SELECT session, about, n, name, iif(json_type(value) = 'text', json_extract(value, '$'), "
                 "value) FROM fact WHERE session = ? ORDER BY about, n, name",
                 {session,
                  {"about", "text", "session, sitting or event"},
                  {"n", "integer", "the sitting's or the event's number"},
                  {"name", "text", "such as timing_path, check, passed or late_ms"},
                  {"value", "text", "a word, a number, true or false"}}));
  }
  return tables;
}

std::string exported_name(const std::string& name) {
  return lower_case(name) == "kind" ? "factor_" + name : name;
}

}  // namespace panum
