// A threshold depends on the guess rate, which few data sets can give by themselves.
#pragma once

#include "sessions/statistics/psychometric.hpp"

namespace panum {

inline constexpr std::string_view guess_request =
    "the threshold depends on the proportion of successes by chance, which these data do not show. Give it, "
    "as in "
    "--guess 0.5 for two alternatives or 0.25 for four, or --guess free for seen/not-seen data";

/// Whether the lowest levels have so few successes that the task is no forced choice among a few
/// alternatives. The data then show the curve's foot, and the guess rate can be fitted.
bool falls_to_nearly_zero(std::vector<Level> levels);

}  // namespace panum
