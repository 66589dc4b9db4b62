#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sessions/exchange/column_mapping.hpp"

namespace panum {

struct Imported {
  std::size_t sessions = 0, trials = 0;
  /// Those that the database already held.
  std::size_t skipped = 0;
  /// Earlier imports' sessions, or trials' earlier gaze, that this takes the place of.
  std::size_t superseded = 0;
  /// Trials of a recorded sitting that have no markers round them, or no samples.
  std::size_t uncovered = 0;
  /// What was left out or could not be told, for the user to read.
  std::vector<std::string> notes;
};

/// One session for each participant. All or nothing, and harmless to repeat. The same rows, read in another
/// way, supersede their earlier import.
Imported import_trials(const std::filesystem::path& table, const ColumnMapping& mapping,
                       const std::filesystem::path& database);

}  // namespace panum
