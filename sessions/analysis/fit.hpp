#pragma once

#include <filesystem>

#include "sessions/analysis/fits.hpp"
#include "sessions/analysis/selection.hpp"
#include "stimuli/base/progress.hpp"

namespace panum {

struct SessionFits {
  Session session;
  std::string experiment;
  std::size_t trials = 0;
  Fits fits;
};

/// Each session's own analysis, with its adaptive tracks' estimates.
std::vector<SessionFits> fit_sessions(const std::filesystem::path& file, const Selection& selection,
                                      const Progress& progress = no_progress);

struct CountColumns {
  /// Without `trials`, each row is one trial.
  std::string x, successes, trials;
};

/// Refuses, with the reason, data that give no fit. Rows with no result are left out, as are those of a Panum
/// export whose status is not ok. Without a guess rate or `fits_guess`, the data must show the curve's foot.
PsychometricFit fit_table(const std::filesystem::path& file, const CountColumns& columns,
                          const PsychometricOptions& options, bool fits_guess);

}  // namespace panum
