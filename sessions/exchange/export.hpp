#pragma once

#include <filesystem>

#include "sessions/exchange/csv.hpp"
#include "stimuli/base/progress.hpp"

namespace panum {

struct ExportOptions {
  /// csv, jsonl, sqlite or bids.
  std::string format = "csv";
  CsvStyle style;
  /// Starts each CSV file with a byte-order mark, without which Excel garbles accents. Semicolons imply it.
  bool for_excel = false;
  /// Observers, or ids of sessions, of which no trace is written.
  std::vector<std::string> exclude;
  bool overwrite = false;
};

struct Exported {
  /// Within the folder.
  std::vector<std::filesystem::path> files;
  std::vector<std::string> warnings;
};

/// Streams one snapshot of the file into `folder`, which is safe during a run. Either every file appears or
/// none. An earlier export there is replaced whole.
Exported export_database(const std::filesystem::path& file, const std::filesystem::path& folder,
                         const ExportOptions& options, const Progress& progress = no_progress);

}  // namespace panum
