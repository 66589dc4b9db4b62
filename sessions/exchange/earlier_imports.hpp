#pragma once

#include "sessions/recorder.hpp"
#include "sessions/store/database.hpp"
#include "stimuli/base/table.hpp"

namespace panum {

/// The tables that a database was given before, so that a corrected, trimmed or longer copy of one is not
/// taken for another session.
class EarlierImports {
 public:
  /// `participant_column` may be empty.
  EarlierImports(const Database& database, std::string participant_column);

  void refuse_repeat(const std::string& participant, const Table& table, const std::vector<const Row*>& rows);

 private:
  struct Source {
    Table table;
    std::map<std::string, std::vector<const Row*>> rows_of;  // under "" if it has no participant column
  };
  Source& source_of(const Session& session);

  const Database& database_;
  std::string participant_column_;
  std::map<std::string, std::vector<Session>> sessions_of_;
  std::map<std::string, Source> sources_;
};

}  // namespace panum
