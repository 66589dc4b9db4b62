#pragma once

#include <functional>
#include <span>

#include "engine/present/screen.hpp"
#include "engine/rig/layout.hpp"

namespace panum {

enum class GammaRamp { identity, altered, unreadable };

struct DisplayFacts {
  /// The card, and the driver's maker and version.
  std::string gl_renderer, gl_driver;
  /// "wp_presentation" for a Wayland compositor's times, "glx_oml" for the driver's own, or "swap_finish" for
  /// the time at which a swap had finished.
  std::string clock_source;
  /// The kind of desktop, the windows and their monitors, in words.
  std::string timing_path;
  int bits = 8;
  /// Whether the driver claims to have vsync.
  bool swaps_wait = false;
  bool has_real_time_priority = false, has_locked_memory = false, uploads_in_background = false;
  /// Reads the system's ramps for the participant's monitors, as they are now.
  std::function<GammaRamp()> gamma_ramp;
  /// Pairs of key names that this keyboard layout cannot tell apart.
  std::vector<std::array<std::string, 2>> names_sharing_a_key;
};

/// Opens the rig's windows and runs `work` with them on another thread. This thread, which must be the main
/// one, does nothing meanwhile but stamp input, so reaction times are not rounded to frames. Closing the
/// window or a SIGTERM sets `controls.stop`. Refuses a display that nobody could see, or that is not the
/// rig's.
void with_display(const Rig& rig, Controls& controls,
                  const std::function<void(Screen&, const DisplayFacts&)>& work);

/// In the order in which a rig numbers them. None if there is no display, or none in this build.
std::vector<Monitor> find_monitors();

struct WindowFrame {
  std::string title;
  glm::ivec2 size_px{};
  /// 8-bit. None ends the play.
  std::span<const std::uint8_t> rgb;
};
/// It is given the keys pressed since its last call, in lower case.
using NextFrame = std::function<WindowFrame(std::span<const std::string> keys)>;

/// Plays frames in an ordinary window, until there are none or the user closes it.
void play_in_window(double frame_hz, const NextFrame& next_frame);

}  // namespace panum
