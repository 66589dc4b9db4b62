#include "paradigms/experiment/conditions.hpp"
#include "stimuli/base/count_up.hpp"

#include <algorithm>
#include <numeric>

namespace panum {

std::size_t Conditions::size() const {
  std::size_t total = rows.size();
  for (const Factor& factor : factors) total *= factor.levels.size();
  return total;
}

Values Conditions::at(std::size_t index) const {
  Values values = rows[index % rows.size()];
  index /= rows.size();
  for (const Factor& factor : factors) {
    values.emplace(factor.name, factor.levels[index % factor.levels.size()]);
    index /= factor.levels.size();
  }
  return values;
}

Seed Conditions::copy_of(std::size_t index) const {
  Seed copy = 0;
  const auto add = [&](std::string_view factor, std::size_t earlier) {
    if (earlier > 0) copy += derive_seed(0, factor, earlier);
  };
  add("", row_copies[index % rows.size()]);
  index /= rows.size();
  for (const Factor& factor : factors) {
    add(factor.name, factor.copies[index % factor.levels.size()]);
    index /= factor.levels.size();
  }
  return copy;
}

bool Conditions::has_copies() const {
  return std::ranges::max(row_copies) > 0 || std::ranges::any_of(factors, [](const Factor& factor) {
           return std::ranges::max(factor.copies) > 0;
         });
}

std::size_t Conditions::shuffled(std::size_t place, Seed seed, std::string_view purpose) const {
  // More would take too long to shuffle for each place, so they are drawn.
  constexpr std::size_t most_shuffled = 10'000;
  if (size() > most_shuffled) return Rng(seed, purpose, place).below(size());
  std::vector<std::size_t> order = count_up(size());
  Rng(seed, purpose, place / size()).shuffle(order);
  return order[place % size()];
}

}  // namespace panum
