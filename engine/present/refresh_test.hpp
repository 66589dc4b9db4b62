// Whether a display keeps time.
#pragma once

#include "engine/present/frame_timing.hpp"

namespace panum {

struct RefreshMeasurement {
  /// Stereo frames a second.
  double measured_hz = 0;
  /// Whether the monitor can pace the frames: it has vsync, at the rig's rate.
  bool paces_frames = false;
  /// Why its timing cannot be verified, and what to change. Empty if it can.
  std::string problem, cure;
  /// Of a rate that is near enough to run with, but should be corrected.
  std::string warning;

  /// The best that this display allows, which is never more than `wanted`.
  [[nodiscard]] Timing timing(Timing wanted) const {
    if (!paces_frames) return Timing::by_clock;
    return problem.empty() ? wanted : Timing::unverified;
  }
};

/// Flips slot 0 at full rate, and then after pauses of over a refresh. A steady monitor shows those frames on
/// its grid of refreshes too, and one with a variable refresh does not.
RefreshMeasurement measure_refresh(Screen& screen, const Rig& rig, bool claims_vsync, int flips);

}  // namespace panum
