#include "sessions/exchange/import_trials.hpp"

#include "sessions/exchange/earlier_imports.hpp"
#include "sessions/store/participant_ids.hpp"
#include "sessions/store/queries.hpp"
#include "sessions/store/store.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

// Of how one session's rows are read. Nobody else's rows change it.
std::string hash_of_reading(const TrialTable& table, const TableSession& session) {
  const ColumnMapping& m = table.mapping();
  std::vector<std::string> names{m.correct, m.response, m.answer, m.block, m.distance_cm, m.x, m.guess};
  for (const auto* list : {&m.by, &m.keep, &m.where}) names.push_back(join(*list, ","));
  Seed seed =
      hash(fmt::format("{} {} {}", column_key(join(names, "|")), m.log_x, session.ipd_mm.value_or(0)));
  for (const Row* row : session.trials) {
    const Outcome outcome = table.outcome_in(*row);
    seed = derive_seed(seed,
                       fmt::format("{} {} {}", status_of(table.role_in(*row), outcome.fate),
                                   folded(outcome.response.text().value_or("")), outcome.rt_s.value_or(-1)));
  }
  return hex(seed);
}

class Import {
 public:
  Import(TrialTable& table, const Study& study, const std::filesystem::path& database)
      : table_(table), study_(study), store_(database, Store::Commits::at_the_end), earlier_(store_, table) {
    for (const Session& session : read_sessions(store_)) stored_.emplace(session.id, session);
    people_ = ids_of_people(read_current_sessions(store_));
  }

  Imported run() {
    misnamed_ = earlier_.under_other_ids();
    for (const Session& session : misnamed_) people_.erase(session.observer);
    for (const TableSession& session : table_.sessions()) add(session);
    if (done_.sessions > 0) supersede(misnamed_, last_added_);
    store_.commit();
    if (done_.sessions > 0) done_.notes = table_.notes();
    return done_;
  }

 private:
  void add(const TableSession& own) {
    if (stored_.contains(own.exported_id)) {
      if (own.ipd_mm && own.ipd_mm != stored_.at(own.exported_id).known_ipd_mm()) {
        refuse(
            "{}'s session is in {} already, with another eye separation; to change that, import into a new "
            "database",
            own.observer, store_.path().string());
      }
      ++done_.skipped;
      return;
    }
    // Each later reading of the same rows takes the next id in a chain.
    Seed id = hash_of_rows(table_.table(), own.all_rows, hash(own.observer));
    std::vector<Session> outdated;
    for (; stored_.contains("s" + hex(id)); id = derive_seed(id, "read again")) {
      if (!is_superseded(store_, "s" + hex(id))) outdated.push_back(stored_.at("s" + hex(id)));
    }
    const Session session = session_for(own, "s" + hex(id));
    if (std::ranges::contains(outdated, session.job_hash, &Session::job_hash)) {
      ++done_.skipped;
      return;
    }
    if (outdated.empty()) outdated = outdated_by_other_rows(own);
    for (const Session& earlier : outdated) {
      if (earlier.observer != own.observer) people_.erase(earlier.observer);
    }
    if (session.is_human()) require_distinct_id(own.observer, people_, store_.path().string());

    SessionAssets assets = study_.assets();
    assets["rows"] = rows_asset(table_, own);
    store_.begin(session, assets, Sitting::now());
    for (std::size_t i = 0; i < own.trials.size(); ++i) {
      const auto [scheduled, outcome] = table_.read(*own.trials[i], i);
      store_.attempt(session.id, i + 1, scheduled);
      store_.outcome(session.id, i + 1, scheduled, outcome);
    }
    store_.finish(session.id);
    supersede(outdated, last_added_ = session.id);
    ++done_.sessions;
    done_.trials += own.trials.size();
  }

  [[nodiscard]] Session session_for(const TableSession& own, const std::string& id) const {
    Values params{{"imported_from", table_.file_name()},
                  {"table_hash", table_hash_},
                  {"fingerprint", table_.fingerprint(own)},
                  {"id_column", column_key(table_.mapping().participant)}};
    if (!own.exported_id.empty()) params["exported_as"] = own.exported_id;
    Session session{.id = id,
                    .kind = own.kind,
                    .observer = own.observer,
                    .params = std::move(params),
                    .job_hash = hash_of_reading(table_, own)};
    session.set_ipd(own.ipd_mm);
    return session;
  }

  // Refuses where only the user can tell a correction from another session, or one person from another.
  std::vector<Session> outdated_by_other_rows(const TableSession& own) {
    const ColumnMapping& mapping = table_.mapping();
    std::vector<Session> overlapping = earlier_.overlapping(own);
    std::erase_if(overlapping, [&](const Session& earlier) {
      return std::ranges::contains(misnamed_, earlier.id, &Session::id);
    });
    if (mapping.supersede) return overlapping.empty() ? earlier_.meant_by_supersede(own) : overlapping;
    if (!overlapping.empty()) {
      const Session& earlier = overlapping.front();
      refuse(
          "{}'s rows are largely those already imported as {}'s from {}, and would count twice, so nothing "
          "was "
          "imported. For a corrected ID or table, add --supersede. If it really is another session, import "
          "it into a "
          "new database and `panum merge` them",
          own.observer, earlier.observer, to_text(earlier.params.at("imported_from")));
    }
    if (mapping.participant.empty() && mapping.id.empty() && people_.contains(own.observer)) {
      refuse(
          "{0} has other trials of \"{1}\" already, and a file's name does not show that they are one "
          "person's. Say "
          "whose these are with --id (--id '{1}' if they are), or correct the others with --supersede",
          store_.path().string(), own.observer);
    }
    return {};
  }

  void supersede(const std::vector<Session>& outdated, const std::string& successor) {
    for (const Session& session : outdated) store_.supersede(session.id, successor);
    done_.superseded += outdated.size();
  }

  TrialTable& table_;
  const Study& study_;
  const std::string table_hash_ = hex(hash_of_table(table_.table()));
  Store store_;
  EarlierImports earlier_;
  std::map<std::string, Session> stored_;
  std::set<std::string> people_;
  std::vector<Session> misnamed_;
  std::string last_added_;
  Imported done_;
};

}  // namespace

Imported import_trials(const std::filesystem::path& table_file, const ColumnMapping& mapping,
                       const std::filesystem::path& database) {
  const std::string stem = table_file.stem().string();
  if (mapping.participant.empty() && mapping.id.empty() && stem != as_utf8(stem)) {
    refuse("the name of {} is not UTF-8, so it cannot be the participant's ID; give one with --id",
           as_utf8(table_file.string()));
  }
  require_utf8(mapping.id, "--id");
  TrialTable table(read_table(read_file(table_file, Table::max_bytes), as_utf8(table_file.string())),
                   mapping);
  const Study study(table.design(), mapping.ipd_mm.value_or(default_ipd_mm));
  for (const TableSession& session : table.sessions()) {
    for (const Row* row : session.trials) {
      table.read(*row, 0);  // before the database is touched
    }
  }
  return Import(table, study, database).run();
}

}  // namespace panum
