#include "engine/present/refresh_test.hpp"

#include <map>

#include "stimuli/base/statistics.hpp"

namespace panum {
namespace {

// In refreshes. Whatever time a frame takes to draw, most of these end well between two.
constexpr std::array pauses{1.1, 1.3, 1.5, 1.7, 1.2, 1.4, 1.6, 1.8};

std::vector<double> intervals_us(std::span<const Flip> flips, Eye eye) {
  std::vector<double> intervals;
  for (std::size_t i = 1; i < flips.size(); ++i) {
    intervals.push_back(static_cast<double>(flips[i].shown_us[eye] - flips[i - 1].shown_us[eye]));
  }
  return intervals;
}

struct Rhythm {
  double frame_us = 0, late_share = 0;
};

Rhythm rhythm_of(std::span<const Flip> flips, Eye eye) {
  std::vector<double> intervals = intervals_us(flips, eye);
  const auto all = static_cast<double>(intervals.size());
  const double typical_us = std::max(1.0, median(intervals));
  std::erase_if(intervals, [&](double us) { return std::abs(us - typical_us) > 0.2 * typical_us; });
  return {intervals.empty() ? typical_us : std::max(1.0, mean(intervals)),
          1 - static_cast<double>(intervals.size()) / all};
}

bool lie_on_grid(const std::vector<double>& intervals, double refresh_us) {
  std::vector<double> misses;
  misses.reserve(intervals.size());
  for (const double us : intervals) misses.push_back(std::abs(std::remainder(us / refresh_us, 1.0)));
  return median(misses) < 0.08;
}

// One that over a tenth of the flips had. A desktop may take a moment to settle a new window.
const Doubt* lasting_doubt(std::span<const Flip> flips) {
  std::map<const Doubt*, std::size_t> counts;
  for (const Flip& flip : flips) {
    if (flip.doubt != nullptr && ++counts[flip.doubt] > flips.size() / 10) return flip.doubt;
  }
  return nullptr;
}

}  // namespace

RefreshMeasurement measure_refresh(Screen& screen, const Rig& rig, bool claims_vsync, int flips) {
  if (!claims_vsync) flips = 4;
  constexpr int settling_flips = 3;
  std::vector<Flip> steady;
  steady.reserve(settling_flips + static_cast<std::size_t>(flips));
  for (int i = 0; i < settling_flips + flips; ++i) steady.push_back(screen.flip({}));
  steady.erase(steady.begin(), steady.begin() + settling_flips - 1);
  const PerEye<Rhythm> rhythms{rhythm_of(steady, left_eye), rhythm_of(steady, right_eye)};
  const auto rate_error = [&](const Rhythm& it) { return std::abs(1e6 / it.frame_us / rig.frame_hz() - 1); };
  const Rhythm worse = std::ranges::max(rhythms, {}, rate_error);
  const double refreshes_per_frame = rig.refresh_hz / rig.frame_hz();
  const double refresh_us = worse.frame_us / refreshes_per_frame;

  std::vector<Flip> paused{steady.back()};
  for (const double pause : std::span(pauses).first(claims_vsync ? pauses.size() : 0)) {
    const Microseconds last_us = std::ranges::max(paused.back().shown_us);
    paused.push_back(screen.flip({.earliest_us = last_us + std::llround(pause * refresh_us)}));
  }
  // At half rate, the true refresh is the one that the rig names.
  const bool has_grid = claims_vsync && std::ranges::all_of(both_eyes, [&](Eye eye) {
                          const std::vector<double> intervals = intervals_us(paused, eye);
                          return lie_on_grid(intervals, rhythms[eye].frame_us / refreshes_per_frame) ||
                                 lie_on_grid(intervals, rig.refresh_us());
                        });
  const bool has_rate = rate_error(worse) <= 0.01;
  const double late_share = std::max(rhythms[left_eye].late_share, rhythms[right_eye].late_share);

  RefreshMeasurement measured{.measured_hz = 1e6 / worse.frame_us, .paces_frames = has_rate && has_grid};
  const auto add = [&](std::string_view problem, std::string_view cure) {
    measured.problem += fmt::format("{}{}", measured.problem.empty() ? "" : ", and ", problem);
    measured.cure += fmt::format("{}{}", measured.cure.empty() ? "" : " ", cure);
  };
  const Doubt* doubt = lasting_doubt(steady);
  if (doubt != nullptr) add(doubt->cause, doubt->cure);
  if (claims_vsync && has_rate && !has_grid) {
    // Times that cannot be trusted say nothing of the monitor.
    if (doubt != nullptr) return measured;
    add("the monitor has a variable refresh rate",
        "Turn off FreeSync, G-SYNC or adaptive sync, in the monitor's menu or the desktop's settings.");
  } else if (!has_grid || refresh_us < 1000) {
    if (doubt != &no_vsync) add(no_vsync.cause, no_vsync.cure);
  } else if (!has_rate) {
    add(fmt::format("the display shows {:.2f} frames a second and the rig file says {}", 1e6 / refresh_us,
                    rig.refresh_hz),
        "Set the monitor's rate on the desktop, or correct refresh_hz or monitor in the rig file. At half "
        "the "
        "rate, the computer cannot keep up.");
  } else if (late_share > 0.1) {
    add(fmt::format("{:.0f}% of empty frames came late", 100 * late_share),
        "Close other programs, and use mains power.");
  }
  if (measured.problem.empty() && rate_error(worse) > 0.002) {
    measured.warning = fmt::format(
        "The monitor runs at {0:.2f} Hz and the rig file says {1}, so durations and speeds are {2:.1f}% out. "
        "Set refresh_hz = {0:.2f}.",
        1e6 / refresh_us, rig.refresh_hz, 100 * rate_error(worse));
  }
  return measured;
}

}  // namespace panum
