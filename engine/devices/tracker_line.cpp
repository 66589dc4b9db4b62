#include "engine/devices/tracker_line.hpp"

#include "stimuli/base/text.hpp"

namespace panum {

TrackerLine read_tracker_line(std::string_view line, const TrackerSettings& settings) {
  const auto reject = [&] { fail("it said \"{}\", which breaks the protocol", line.substr(0, 200)); };
  const std::vector<std::string> words = split(line, ' ');
  const auto number = [&](std::size_t i) {
    if (i > 1 && lower_case(words[i]).ends_with("nan")) return std::nan("");
    const auto parsed = parse_number(words[i]);
    if (!parsed || std::abs(*parsed) > 9e15) reject();
    return *parsed;
  };
  if (words.size() == 2 && words[0] == "time") return Microseconds{std::llround(number(1))};
  if (words.size() != 6 || words[0] != "sample") reject();
  GazeSample sample{std::llround(number(1))};
  for (const Eye eye : both_eyes) {
    const glm::dvec2 sent(number(2 + 2 * eye), number(3 + 2 * eye));
    const glm::dvec2 angle_deg = (sent - settings.centre) * settings.deg_per_unit;
    sample.horizontal_deg[eye] = angle_deg.x;
    sample.vertical_deg[eye] = angle_deg.y;
  }
  return sample;
}

}  // namespace panum
