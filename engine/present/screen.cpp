#include "engine/present/screen.hpp"

#include "stimuli/base/statistics.hpp"

namespace panum {

Microseconds from_steady(std::chrono::steady_clock::time_point time) {
  static const auto start = std::chrono::steady_clock::now();
  return std::chrono::duration_cast<std::chrono::microseconds>(time - start).count();
}

Microseconds now_us() { return from_steady(std::chrono::steady_clock::now()); }

RefreshMeasurement measure_refresh(Screen& screen, double expected_hz, int flips) {
  const double expected_us = 1e6 / expected_hz;
  Microseconds last_us = 0;
  for (int i = 0; i < 3; ++i) last_us = screen.flip(0, false, 0);
  std::array<std::vector<double>, 2> by_pause;
  std::vector<double> intervals_us;
  for (int i = 0; i < flips; ++i) {
    const Microseconds shown_us =
        screen.flip(0, false, last_us + (i % 2 == 0 ? 0 : std::lround(0.4 * expected_us)));
    intervals_us.push_back(static_cast<double>(shown_us - std::exchange(last_us, shown_us)));
    by_pause[static_cast<std::size_t>(i % 2)].push_back(intervals_us.back());
  }
  const double typical_us = std::max(1.0, median(intervals_us));
  std::erase_if(intervals_us,
                [&](double interval_us) { return std::abs(interval_us - typical_us) > 0.2 * typical_us; });
  RefreshMeasurement measured{1e6 / (intervals_us.empty() ? typical_us : mean(intervals_us)),
                              1 - static_cast<double>(intervals_us.size()) / flips, ""};
  if (std::abs(median(by_pause[0]) - median(by_pause[1])) > 0.1 * typical_us) {
    measured.problem = "the display does not wait for the monitor's refresh (no vsync)";
  } else if (std::abs(measured.measured_hz / expected_hz - 1) > 0.01) {
    measured.problem = fmt::format("the display shows {:.2f} frames a second and the rig file implies {}",
                                   measured.measured_hz, expected_hz);
  } else if (measured.late_share > 0.1) {
    measured.problem = fmt::format("{:.0f}% of empty frames came late", 100 * measured.late_share);
  }
  return measured;
}

}  // namespace panum
