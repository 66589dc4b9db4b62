#include "stimuli/base/error.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "stimuli/base/text.hpp"

namespace panum {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

const std::string* likely_meant(std::string_view name, std::span<const std::string> known) {
  const std::string typed = lower_case(name.substr(0, 100));
  const std::string* closest = nullptr;
  std::size_t least = std::max<std::size_t>(2, typed.size() / 3) + 1;
  for (const std::string& candidate : known) {
    std::size_t distance = edit_distance(typed, lower_case(candidate));
    // The right quantity with its unit left off, or with another unit.
    const std::string_view quantity = std::string_view(candidate).substr(0, candidate.rfind('_'));
    if (quantity == typed || quantity == typed.substr(0, typed.rfind('_'))) {
      distance = std::min<std::size_t>(distance, 2);
    }
    if (distance < least) {
      least = distance;
      closest = &candidate;
    }
  }
  return closest;
}

std::string unknown_name(std::string_view what, std::string_view name, std::span<const std::string> known) {
  const std::string_view shown = name.substr(0, 100);
  const std::string* closest = likely_meant(name, known);
  if (closest != nullptr) return fmt::format(R"(unknown {} "{}"; did you mean "{}"?)", what, shown, *closest);
  if (known.empty()) return fmt::format(R"(unknown {} "{}"; there are none here)", what, shown);
  return fmt::format(R"(unknown {} "{}"; choose from: {})", what, shown, join(known, ", "));
}

}  // namespace panum
