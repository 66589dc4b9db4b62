#include "sessions/store/schema.hpp"
#include "sessions/store/store.hpp"
#include "stimuli/base/json.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

struct MergeSql {
  std::string insert, same;
};

// Both statements take a whole row, as numbered values.
MergeSql merge_sql(const Database& database, std::string_view table) {
  std::vector<std::string> values;
  std::vector<std::string> equal;
  for (auto column = database.query("SELECT name, pk FROM pragma_table_info(?)", table);
       column.executeStep();) {
    const std::string name = column.getColumn(0).getString();
    const std::string& value = values.emplace_back(fmt::format("?{}", values.size() + 1));
    std::string test = fmt::format("{} {} {}", name, column.getColumn(1).getInt() > 0 ? "=" : "IS", value);
    // A table's header may differ in letter case, and one simulation may have been run at two times.
    if (name == "factors") {
      test = fmt::format(
          "NOT EXISTS (SELECT lower(key), value FROM json_each(factors) EXCEPT SELECT lower(key), value FROM "
          "json_each({}))",
          value);
    }
    if (table == "sitting" && (name == "started_utc" || name == "build")) {
      test = fmt::format("({} OR clock_source IS NULL)", test);
    }
    // One simulation may have been run on two systems, whose maths differ in the last bits.
    if (table == "outcome" && name == "measures") {
      test = fmt::format(
          "({0} OR (SELECT count(*) FROM json_each(measures)) = (SELECT count(*) FROM json_each({1})) AND "
          "NOT EXISTS ("
          "SELECT 1 FROM json_each(measures) a LEFT JOIN json_each({1}) b USING (key) WHERE a.value IS NOT "
          "b.value AND "
          "(a.type = 'real' AND abs(a.value - b.value) <= 1e-9 * max(1, abs(a.value))) IS NOT TRUE))",
          test, value);
    }
    // Each release works a design out for itself, and the first stands.
    if (table == "session_asset" && name == "asset") test = fmt::format("({} OR role = 'design')", test);
    equal.push_back(std::move(test));
  }
  return {fmt::format("INSERT OR IGNORE INTO {} VALUES({})", table, join(values, ", ")),
          fmt::format("SELECT 1 FROM {} WHERE {}", table, join(equal, " AND "))};
}

// The rows that some sessions need, which ?1 lists. In format 1 an import's source was everyone's table.
std::string needed_by_sessions(std::string_view table) {
  const std::string listed = "IN (SELECT value FROM json_each(?1))";
  std::string own_assets = "session " + listed + " AND role != 'source'";
  if (table == "asset") return "hash IN (SELECT asset FROM session_asset WHERE " + own_assets + ")";
  if (table == "session_asset") return own_assets;
  if (table == "trial") return "id IN (SELECT trial FROM attempt WHERE session " + listed + ")";
  // The + keeps the sessions in the order in which they were added.
  return (table == "session" ? "+id " : "session ") + listed;
}

Query rows_of(const Database& database, std::string_view table, const std::optional<Extract>& only) {
  const std::string all = fmt::format("SELECT * FROM {}", table);
  if (!only) return database.query(all);
  const std::string needed = all + " WHERE " + needed_by_sessions(table);
  const std::string sessions = Json(only->sessions).dump();
  if (table != "event") return database.query(needed, sessions);
  return database.query(needed + " AND NOT (kind = 'note' AND detail IN (SELECT value FROM json_each(?2)))",
                        sessions, Json(only->withheld_notes).dump());
}

void bind_row(SQLite::Statement& statement, const SQLite::Statement& row) {
  statement.reset();
  for (int i = 0; i < row.getColumnCount(); ++i) {
    const SQLite::Column value = row.getColumn(i);
    if (value.isNull()) statement.bind(i + 1);
    if (value.isInteger()) statement.bind(i + 1, std::int64_t{value.getInt64()});
    if (value.isFloat()) statement.bind(i + 1, value.getDouble());
    if (value.isText()) statement.bind(i + 1, value.getString());
    if (value.isBlob()) statement.bind(i + 1, value.getBytes() == 0 ? "" : value.getBlob(), value.getBytes());
  }
}

std::size_t merge_into(const std::vector<std::filesystem::path>& sources,
                       const std::filesystem::path& target) {
  Store store(target, Store::Commits::at_the_end);
  std::size_t added = 0;
  for (const std::filesystem::path& source : sources) {
    if (!std::filesystem::equivalent(source, target)) added += store.merge(Database(source));
  }
  store.commit();
  return added;
}

}  // namespace

std::size_t Store::merge(const Database& other, const std::optional<Extract>& only) {
  std::size_t added = 0;
  other.execute("BEGIN");  // one snapshot, even of a file that is being written
  write([&] {
    for (const std::string_view table : table_names) {
      const MergeSql sql = merge_sql(*this, table);
      SQLite::Statement insert = query(sql.insert);
      SQLite::Statement same = query(sql.same);
      for (auto row = rows_of(other, table, only); row.executeStep();) {
        bind_row(insert, row);
        if (insert.exec() > 0) {
          ++added;
          continue;
        }
        bind_row(same, row);
        if (!same.executeStep()) {
          refuse(
              "{} has a row of {} ({}, {}) that differs from the one with that key already merged; were two "
              "copies of one session continued apart, one table imported in two ways, or one simulation run "
              "on two kinds of computer? Nothing was merged",
              other.path().string(), table, row.getColumn(0).getString(),
              row.getColumn(1).getString().substr(0, 40));
        }
      }
    }
    if (other.format() == 1) add_missing_designs();
  });
  other.execute("COMMIT");
  return added;
}

std::size_t merge_files(const std::vector<std::filesystem::path>& sources,
                        const std::filesystem::path& target) {
  for (const std::filesystem::path& source : sources) {
    Database(source).require_intact();  // before the target is made
  }
  const bool is_new = !std::filesystem::exists(target);
  try {
    return merge_into(sources, target);
  } catch (const InputError&) {
    // An empty file could be taken for the merged data.
    std::error_code ignored;
    if (is_new && std::filesystem::file_size(target, ignored) == 0) std::filesystem::remove(target, ignored);
    throw;
  }
}

}  // namespace panum
