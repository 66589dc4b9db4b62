#include "sessions/lab/display_check.hpp"

#include "engine/trial/renderer.hpp"
#include "stimuli/base/text.hpp"

namespace panum {

RefreshMeasurement test_display(Screen& screen, const DisplayFacts& facts, const Apparatus& apparatus,
                                double background, int flips) {
  Channels blank;
  Renderer({background, 0, {Phase()}}, apparatus).draw({}, blank);
  screen.load(0, blank);
  return measure_refresh(screen, apparatus.rig, facts.swaps_wait, flips);
}

std::string name_of(GammaRamp ramp) {
  return std::array{"identity", "altered", "unreadable"}[static_cast<std::size_t>(ramp)];
}

std::string advice_on_precautions(const DisplayFacts& facts) {
  std::vector<std::string> withheld;
  std::vector<std::string> lines;
  if (!facts.has_real_time_priority) {
    withheld.emplace_back("real-time priority");
    lines.emplace_back("`USER - rtprio 50`");
  }
  if (!facts.has_locked_memory) {
    withheld.emplace_back("locked memory");
    lines.emplace_back("`USER - memlock unlimited`");
  }
  if (withheld.empty()) return "";
  return fmt::format(
      "Without {}, other programs can delay frames and key presses. Put {} in "
      "/etc/security/limits.d/panum.conf, "
      "with your own user name, and log in again.",
      join(withheld, " or "), join(lines, " and "));
}

}  // namespace panum
