// What came of showing one trial. Times are microseconds on the sitting's clock for a person, and from the
// start of the trial for a model.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "engine/trial/inputs.hpp"
#include "engine/trial/response.hpp"
#include "engine/trial/status.hpp"
#include "stimuli/base/parameters.hpp"
#include "stimuli/base/units.hpp"

namespace panum {

struct FrameRecord {
  /// The phase of the empty screen that ends a trial.
  static constexpr int blank = -1;

  int phase;
  /// For whichever eye saw it first.
  Microseconds due_us, shown_us;

  struct EyeFlip {
    Microseconds shown_us = 0;
    int missed_refreshes = 0;
  };
  /// Nothing for a model's frame.
  std::optional<PerEye<EyeFlip>> eyes;
  /// The right eye's time less the left's; nothing if the display gave one time for two refreshes.
  std::optional<Microseconds> lag_us;

  [[nodiscard]] int missed_refreshes(Eye eye) const { return eyes ? (*eyes)[eye].missed_refreshes : 0; }
  [[nodiscard]] bool is_late() const { return missed_refreshes(left_eye) + missed_refreshes(right_eye) > 0; }
};

/// Where an eye is while the tracker has lost it.
inline constexpr double lost_deg = std::numeric_limits<double>::quiet_NaN();

/// Each eye's direction from the centre of its image, right and up. NaN where that eye was lost.
struct GazeSample {
  Microseconds time_us;
  PerEye<double> horizontal_deg, vertical_deg;

  [[nodiscard]] double vergence_deg() const { return horizontal_deg[left_eye] - horizontal_deg[right_eye]; }

  /// Trackers write such numbers as 1e8 and -32768 for an eye that they have lost. No eye turns so far.
  void lose_impossible_angles() {
    constexpr double farthest_deg = 89;
    for (const Eye eye : both_eyes) {
      if (std::abs(horizontal_deg[eye]) > farthest_deg || std::abs(vertical_deg[eye]) > farthest_deg) {
        horizontal_deg[eye] = vertical_deg[eye] = lost_deg;
      }
    }
  }
};

/// Gaze is kept from this long before a trial's first frame, for the baseline.
inline constexpr Microseconds gaze_lead_us = 100'000;

struct Event {
  Microseconds time_us = 0;
  /// `detail` is for people to read.
  std::string kind, detail;
  /// What a program may want to know of it.
  Values facts;
};

/// One moment of a time series other than gaze, such as an adjustment's setting.
struct Sample {
  Microseconds time_us = 0;
  std::array<std::optional<double>, 4> values;
};

/// What an answer that was read from a model's eyes rested on. The second option has the probability
/// Phi((from_eyes + from_stimulus + per_bias * bias) / noise), before lapses. All are in arcmin.
struct Evidence {
  double from_eyes = 0, from_stimulus = 0, per_bias = 0;
  /// That probability, with the model's own noise and bias.
  double second_option = 0;
};

struct Outcome {
  Fate fate = Fate::ok;
  Response response;
  std::optional<double> rt_s;
  Values measures;
  /// When each phase began; nothing if it was never reached.
  std::vector<std::optional<Microseconds>> onsets_us;
  std::vector<FrameRecord> frames;
  /// For each of a person's frames, the inputs that it was drawn from. They are stored as series.
  std::vector<Inputs> inputs;
  std::vector<GazeSample> gaze;
  /// By channel, and in order of time.
  std::map<std::string, std::vector<Sample>> series;
  std::vector<Event> events;
  /// Not stored.
  std::optional<Evidence> evidence;
};

}  // namespace panum
