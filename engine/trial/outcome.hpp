// What came of showing one trial. Times are microseconds on the sitting's clock for a person, and from the
// start of the trial for a model.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stimuli/base/parameters.hpp"
#include "stimuli/base/units.hpp"

namespace panum {

using Microseconds = std::int64_t;

/// Only `ok` trials are analysed.
namespace status {
inline constexpr std::string_view ok = "ok", practice = "practice", catch_trial = "catch",
                                  timeout = "timeout", unfused = "unfused", bad_timing = "bad_timing",
                                  voided = "voided", interrupted = "interrupted";
}

struct FrameRecord {
  /// The phase of the empty screen that ends a trial.
  static constexpr int blank = -1;

  int phase;
  Microseconds due_us, shown_us;

  /// A flip is late if it comes more than half a frame after it was due.
  static double grace_us(double frame_hz) { return 0.5e6 / frame_hz; }
  [[nodiscard]] bool is_late(double frame_hz) const {
    return static_cast<double>(shown_us - due_us) > grace_us(frame_hz);
  }
};

/// Each eye's direction from the centre of its image, right and up. NaN where that eye was lost.
struct GazeSample {
  Microseconds time_us;
  PerEye<double> horizontal_deg, vertical_deg;

  [[nodiscard]] double vergence_deg() const { return horizontal_deg[left_eye] - horizontal_deg[right_eye]; }
};

/// Gaze is kept from this long before a trial's first frame, for the baseline.
inline constexpr Microseconds gaze_lead_us = 100'000;

struct Event {
  Microseconds time_us = 0;
  std::string kind, detail;
};

struct Outcome {
  std::string status{status::ok};
  std::optional<std::string> response;
  std::optional<double> rt_s;
  Values measures;
  /// When each phase began; nothing if it was never reached.
  std::vector<std::optional<Microseconds>> onsets_us;
  std::vector<FrameRecord> frames;
  std::vector<GazeSample> gaze;
  std::vector<Event> events;
};

}  // namespace panum
