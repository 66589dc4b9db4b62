#pragma once

#include <filesystem>

#include "sessions/exchange/csv.hpp"
#include "stimuli/base/progress.hpp"

namespace panum {

struct ExportOptions {
  /// csv, jsonl, sqlite or bids.
  std::string format = "csv";
  CsvStyle style;
  bool overwrite = false;
};

/// Streams one snapshot of the file into `folder`, which is safe during a run. Either every file appears or
/// none. Returns their names.
std::vector<std::filesystem::path> export_database(const std::filesystem::path& file,
                                                   const std::filesystem::path& folder,
                                                   const ExportOptions& options,
                                                   const Progress& progress = no_progress);

}  // namespace panum
