// Whether counts show any sensitivity for a curve to describe.
#pragma once

#include "sessions/statistics/psychometric.hpp"

namespace panum {

/// Cochran and Armitage's z for successes that rise with the level.
double trend_of(const std::vector<Level>& levels);
/// Why these data show no sensitivity at all; empty if they may. The levels are in order.
std::string why_at_chance(const std::vector<Level>& levels, double guess);

}  // namespace panum
