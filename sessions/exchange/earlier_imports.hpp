#pragma once

#include "sessions/exchange/trial_table.hpp"
#include "sessions/store/database.hpp"

namespace panum {

/// From the values alone, so that a table saved again, or grown by more people, repeats nobody.
Seed hash_of_rows(const Table& table, const Rows& rows, Seed seed);
Seed hash_of_table(const Table& table);
/// A session's rows in the columns that are stored, as JSON.
AssetPointer rows_asset(const TrialTable& table, const TableSession& session);

/// The sessions that a database was given before and that still count, so that a corrected, trimmed or longer
/// copy of a table is not taken for another session.
class EarlierImports {
 public:
  EarlierImports(const Database& database, const TrialTable& table);

  /// Those of this participant that share most of their rows with it, and anyone's with its very responses.
  std::vector<Session> overlapping(const TableSession& session);
  /// The one that `--supersede` means, if none overlaps. Refuses if that could be any of several.
  [[nodiscard]] std::vector<Session> meant_by_supersede(const TableSession& session) const;
  /// Those that came from this very table, when other IDs were taken from it.
  std::vector<Session> under_other_ids();

 private:
  struct Source {
    Table table;
    std::map<std::string, Rows> rows_of;  // under "" if it has no participant column
  };
  const Source& source_of(const Session& session);

  const Database& database_;
  const TrialTable& table_;
  std::map<std::string, std::vector<Session>> sessions_of_;
  std::multimap<std::string, Session> by_fingerprint_;
  std::map<std::string, Source> sources_;
};

}  // namespace panum
