#include "stimuli/base/optimise.hpp"

#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <memory>

namespace panum {

Optimum maximise(const std::function<double(const std::vector<double>&)>& objective,
                 std::vector<double> start, const std::vector<Range>& ranges, double tolerance,
                 double first_step) {
  std::vector<std::size_t> free;
  std::vector<double> shares;  // of each free parameter's range, so that all have one scale
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    start[i] = std::clamp(start[i], ranges[i].low, ranges[i].high);
    if (ranges[i].low == ranges[i].high) continue;
    free.push_back(i);
    shares.push_back((start[i] - ranges[i].low) / (ranges[i].high - ranges[i].low));
  }
  Optimum best{start, objective(start)};
  if (free.empty()) return best;
  std::function<double(const double*)> evaluate = [&](const double* at) {
    for (std::size_t i = 0; i < free.size(); ++i) {
      start[free[i]] = std::lerp(ranges[free[i]].low, ranges[free[i]].high, at[i]);
    }
    const double value = std::max(objective(start), -1e12);
    if (value > best.value) best = {start, value};
    return value;
  };
  const std::unique_ptr<nlopt_opt_s, void (*)(nlopt_opt)> search(
      nlopt_create(NLOPT_LN_BOBYQA, static_cast<unsigned>(free.size())), nlopt_destroy);
  nlopt_set_max_objective(
      search.get(),
      [](unsigned, const double* at, double*, void* function) {
        return (*static_cast<decltype(evaluate)*>(function))(at);
      },
      &evaluate);
  nlopt_set_lower_bounds1(search.get(), 0);
  nlopt_set_upper_bounds1(search.get(), 1);
  nlopt_set_initial_step1(search.get(), first_step);
  nlopt_set_xtol_abs1(search.get(), tolerance);
  nlopt_set_maxeval(search.get(), 3000);
  // However the search ends, the best point that it saw stands.
  double ignored = 0;
  nlopt_optimize(search.get(), shares.data(), &ignored);
  return best;
}

}  // namespace panum
