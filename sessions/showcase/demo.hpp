#pragma once

#include <filesystem>

#include "sessions/lab/console.hpp"
#include "stimuli/base/progress.hpp"

namespace panum {

/// The main job in two minutes, into a new folder. The user is the participant if there is a display;
/// otherwise a labelled simulation stands in. Returns the report.
std::filesystem::path run_demo(const Tell& tell, const Progress& progress);

}  // namespace panum
