#pragma once

#include <filesystem>

#include "engine/display/display.hpp"
#include "engine/presenter.hpp"
#include "paradigms/survey.hpp"
#include "sessions/lab/console.hpp"
#include "sessions/study.hpp"

namespace panum {

struct RunOptions {
  std::filesystem::path database;
  std::optional<std::string> participant;
  /// Sets the order in place of the participant's ID.
  std::optional<Seed> seed;
  Timing timing = Timing::verified;
  Tell tell;
};

/// Each returns whether the session is now finished. Nothing is written until the experiment has been checked
/// and the display has opened.
bool run_session(const Study& study, const RunOptions& options);
bool resume_session(const RunOptions& options);

/// Where a stored session's procedure had got to. Refuses if it would not have asked for the stored trials.
Schedule replay_schedule(const Database& database, const Session& session, const Study& study,
                         Values* last_factors = nullptr);

/// Surveys every trial, and refuses instructions that do not fit the screen or settings that no model has.
Survey survey_for_people(const Study& study, const Ordering& ordering,
                         const Progress& progress = no_progress);

/// Shows the background, and measures the refresh. The problem is set if the display cannot be trusted.
RefreshMeasurement test_display(Screen& screen, const DisplayFacts& facts, const Setup& setup,
                                double background, int flips);

}  // namespace panum
