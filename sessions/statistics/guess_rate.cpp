#include "sessions/statistics/guess_rate.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>

namespace panum {

bool falls_to_nearly_zero(std::vector<Level> levels) {
  constexpr double most_successes = 0.1, four_alternatives = 0.25, significance = 0.01;
  std::ranges::sort(levels, {}, &Level::x);
  Level lowest;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    lowest.successes += levels[i].successes;
    lowest.trials += levels[i].trials;
    const bool level_is_whole = i + 1 == levels.size() || levels[i + 1].x != levels[i].x;
    if (!level_is_whole || lowest.successes > most_successes * lowest.trials) continue;
    const boost::math::binomial by_chance(lowest.trials, four_alternatives);
    if (boost::math::cdf(by_chance, lowest.successes) < significance) return true;
  }
  return false;
}

}  // namespace panum
