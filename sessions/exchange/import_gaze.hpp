#pragma once

#include <filesystem>

#include "sessions/exchange/import_trials.hpp"

namespace panum {

/// Whether this is an eye tracker's recording, as against a table of trials.
bool is_recording(const std::filesystem::path& file);

/// Attaches a recording to the trials that its markers name, and takes the experiment's measures from it.
/// It supersedes an earlier import's gaze, and with `supersede_live` a live tracker's too. A Pupil Labs
/// recording's markers are looked for beside it, unless `messages` names their file.
Imported import_gaze(const std::filesystem::path& recording, const std::filesystem::path& messages,
                     const std::filesystem::path& database, bool supersede_live = false);

}  // namespace panum
