#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sessions/study.hpp"

namespace panum {

/// Which columns of another program's trial table hold what.
struct ColumnMapping {
  /// Without it, the file's name is the participant's ID.
  std::string participant;
  /// Either `correct`, or `response` with `answer` if there is a right one.
  std::string correct, response, answer;
  std::string rt_s, block;
  /// Makes it a task of typed distances in cm, which `bayes-distance` can take.
  std::string distance_cm;
  std::string x;
  std::vector<std::string> by;
  bool log_x = false;
  double ipd_mm = default_ipd_mm;
};

struct Imported {
  std::size_t sessions = 0, trials = 0;
  /// Those that the database already held.
  std::size_t skipped = 0;
  /// Trials of a recorded sitting that have no markers round them, or no samples.
  std::size_t uncovered = 0;
};

/// One session for each participant. Every other column is kept. All or nothing, and harmless to repeat.
Imported import_trials(const std::filesystem::path& table, const ColumnMapping& mapping,
                       const std::filesystem::path& database);

}  // namespace panum
