#pragma once

#include <filesystem>

#include "sessions/analysis/fits.hpp"
#include "sessions/recorder.hpp"
#include "stimuli/base/progress.hpp"

namespace panum {

struct SessionFits {
  Session session;
  std::size_t trials = 0;
  Fits fits;
};

/// Each session's own analysis, with its adaptive tracks' estimates.
std::vector<SessionFits> fit_sessions(const std::filesystem::path& file,
                                      const Progress& progress = no_progress);

struct CountColumns {
  /// Without `trials`, each row is one trial.
  std::string x, successes, trials;
};

/// Refuses, with the reason, data that give no fit.
PsychometricFit fit_table(const std::filesystem::path& file, const CountColumns& columns,
                          const PsychometricOptions& options);

}  // namespace panum
