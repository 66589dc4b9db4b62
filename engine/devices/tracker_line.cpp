#include "engine/devices/tracker_line.hpp"

#include <ranges>
#include <spanstream>

#include "stimuli/base/text.hpp"

namespace panum {

TrackerLine read_tracker_line(std::string_view line, const TrackerSettings& settings) {
  const auto reject = [&] { fail("it said \"{}\", which breaks the protocol", line.substr(0, 200)); };
  std::ispanstream stream(line);
  const auto words = std::views::istream<std::string>(stream) | std::ranges::to<std::vector>();
  const auto number = [&](std::size_t i) {
    const std::string word = lower_case(words[i]);
    if (word.ends_with("nan") || word.ends_with("inf") || word.ends_with("infinity")) return lost_deg;
    const std::optional<double> parsed = parse_number(word);
    if (!parsed) reject();
    return *parsed;
  };
  const auto time_us = [&] {
    if (!(std::abs(number(1)) <= 9e15)) reject();
    return Microseconds{std::llround(number(1))};
  };
  if (words.size() == 2 && words[0] == "time") return time_us();
  if (words.size() != 6 || words[0] != "sample") reject();
  GazeSample sample{time_us()};
  for (const Eye eye : both_eyes) {
    const glm::dvec2 sent(number(2 + 2 * eye), number(3 + 2 * eye));
    const glm::dvec2 angle_deg = (sent - settings.centre) * settings.deg_per_unit;
    sample.horizontal_deg[eye] = angle_deg.x;
    sample.vertical_deg[eye] = angle_deg.y;
  }
  sample.lose_impossible_angles();
  return sample;
}

}  // namespace panum
