// Fits of choices, for each of the plan's groups.
#pragma once

#include "sessions/analysis/curves.hpp"
#include "sessions/analysis/fits.hpp"

namespace panum {

/// With a criterion, if either of two options may be right. A biased observer's threshold allows for it.
void fit_thresholds(const Observations& trials, const AnalysisPlan& plan, Fits& fits);
/// The level at which the option is chosen half the time, and the slope there.
void fit_points_of_equality(const Observations& trials, const AnalysisPlan& plan, Fits& fits);
/// d' and the criterion at each x.
void fit_detection(const Observations& trials, const AnalysisPlan& plan, const Binning& binning, Fits& fits);

}  // namespace panum
