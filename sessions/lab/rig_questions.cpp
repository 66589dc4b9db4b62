#include "sessions/lab/rig_tools.hpp"
#include "stimuli/base/text.hpp"

namespace panum {

std::string rig_file_text(const std::string& mode, const Desktop& screen, double distance_mm,
                          std::optional<double> arm_deg) {
  const auto& glasses = find_named(rig_parameters(), "glasses", "key").choices;
  std::string text = std::ranges::count(glasses, mode) > 0
                         ? fmt::format("stereo = \"anaglyph\"\nglasses = \"{}\"\n", mode)
                         : fmt::format("stereo = \"{}\"\n", mode);
  text +=
      fmt::format("resolution_px = [{}, {}]\nsize_mm = [{:.5g}, {:.5g}]\ndistance_mm = {}\nrefresh_hz = {}\n",
                  screen.resolution_px.x, screen.resolution_px.y, screen.size_mm.x, screen.size_mm.y,
                  distance_mm, screen.refresh_hz);
  return arm_deg ? text + fmt::format("arm_deg = {}\n", *arm_deg) : text;
}

std::string rig_from_questions(const Ask& ask, const Tell& tell) {
  using P = Parameter;
  const auto answer = [&](const Parameter& parameter, const std::string& question, const std::string& usual) {
    while (true) {
      const std::string reply = ask(question, usual);
      try {
        return parameter.parsed(parameter.is_numeric() ? replace_all(reply, ",", ".") : reply);
      } catch (const InputError& error) {
        tell(error.what());
      }
    }
  };
  const auto key = [](const char* name) { return find_named(rig_parameters(), name, "key"); };
  const auto number = [&](const Parameter& parameter, const std::string& question,
                          const std::string& usual = "") {
    return std::get<double>(answer(parameter, question, usual));
  };
  const auto choose = [&](const Parameter& parameter, const std::string& question) {
    return to_text(answer(parameter, fmt::format("{} ({})", question, join(parameter.choices, ", ")),
                          parameter.choices[0]));
  };

  Desktop screen = find_desktop().value_or(Desktop{{1920, 1080}, {}, 60});
  std::string mode = choose(key("stereo"), "Stereo mode");
  const bool two_monitors = mode == "two-monitors";
  if (mode == "anaglyph") mode = choose(key("glasses"), "Filters, the left eye's first");
  for (const int axis : {0, 1}) {
    const char* side = axis == 0 ? "width" : "height";
    screen.resolution_px[axis] = static_cast<int>(number(P::whole(side, P::required, 64, 16384, ""),
                                                         fmt::format("Screen {} in pixels", side),
                                                         std::to_string(screen.resolution_px[axis])));
  }
  for (const int axis : {0, 1}) {
    const char* side = axis == 0 ? "width" : "height";
    screen.size_mm[axis] = number(P::number(side, P::required, 100, 1e5, ""),
                                  fmt::format("Measured {} of the lit area, in mm", side));
  }
  const double distance_mm =
      number(key("distance_mm"), "Distance from the eyes in mm, along the path through any mirrors");
  screen.refresh_hz = number(key("refresh_hz"), "Refresh rate in Hz", to_text(Value(screen.refresh_hz)));
  if (!two_monitors) return rig_file_text(mode, screen, distance_mm);
  const double arm_deg = number(key("arm_deg"), "Angle by which each arm is turned in, in degrees");
  const bool mirrored = choose(P::choice("answer", P::required, {"yes", "no"}, ""),
                               "Is each monitor seen in one mirror?") == "yes";
  return rig_file_text(mode, screen, distance_mm, arm_deg) +
         (mirrored ? "\n[left]\nflip_horizontal = true\n\n[right]\nflip_horizontal = true\n" : "");
}

}  // namespace panum
