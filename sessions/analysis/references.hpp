// Two yardsticks for a model, each scored on held-out trials as a model is.
#pragma once

#include "sessions/analysis/scored_trials.hpp"

namespace panum {

/// Knows only how often the person gives each response.
Eigen::ArrayXd blind_scores(const ScoredTrials& scored);
/// Knows that for each right answer, level and condition, and has no theory.
Eigen::ArrayXd descriptive_scores(const ScoredTrials& scored);

/// The numbers that the blind reference estimates.
double blind_parameters(const AnalysisPlan& plan);

}  // namespace panum
