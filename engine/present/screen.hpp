// All that the frame loop knows of a display, so that it can be tested against an injected clock.
#pragma once

#include <atomic>
#include <chrono>

#include "engine/trial/keys.hpp"
#include "stimuli/base/image.hpp"

namespace panum {

/// The sitting's clock: steady, and zero at its first use.
Microseconds now_us();
Microseconds from_steady(std::chrono::steady_clock::time_point time);

class Screen {
 public:
  virtual ~Screen() = default;

  /// Copies a picture into a numbered slot. After `reserve` of that slot, this allocates nothing.
  virtual void load(std::size_t slot, const StereoImage& images) = 0;
  virtual void reserve(std::size_t slot) = 0;
  /// Shows a slot at the next refresh, and not before `earliest_us`. Returns when it appeared.
  virtual Microseconds flip(std::size_t slot, bool photodiode_lit, Microseconds earliest_us) = 0;
  /// The oldest input not yet taken, stamped when it arrived.
  virtual std::optional<InputEvent> poll() = 0;
  /// The keys that were down as of the last `poll`.
  virtual std::vector<InputEvent> held_keys() = 0;
  /// Waits about a millisecond, and returns the time.
  virtual Microseconds rest() = 0;
};

/// Shared by the frame loop, the input and the operator. Any thread may make a request, and each request ends
/// the trial on the screen.
struct Controls {
  std::atomic<bool> stop = false, pause = false, void_last = false;
  /// Asked by a trial that could not have heard its keys.
  std::atomic<bool> await_focus = false;

  /// The input's state. While another window has the focus no key arrives, and those held seem to be
  /// released.
  std::atomic<bool> has_focus = true;
  std::atomic<int> focus_losses = 0;
  /// Only while a number is being typed, since an input method would otherwise swallow response keys.
  std::atomic<bool> wants_text = false;

  [[nodiscard]] bool any() const { return stop || pause || void_last || await_focus; }
};

struct RefreshMeasurement {
  double measured_hz = 0;
  /// Of the flips that did not come one refresh after the last.
  double late_share = 0;
  /// Why the display cannot be trusted; empty if it can.
  std::string problem;
};

/// Flips slot 0 with uneven pauses, which a real vsync absorbs and a merely slow display does not.
RefreshMeasurement measure_refresh(Screen& screen, double expected_hz, int flips);

}  // namespace panum
