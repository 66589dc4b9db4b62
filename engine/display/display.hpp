#pragma once

#include <functional>
#include <span>

#include "engine/present/screen.hpp"
#include "engine/rig/rig.hpp"

namespace panum {

struct DisplayFacts {
  std::string gl_renderer;
  /// "glx_oml" for the driver's own flip times; "swap_finish" for the time at which a swap had finished.
  std::string clock_source;
  int bits = 8;
  bool swaps_wait = false;
  /// Pairs of key names that this keyboard layout cannot tell apart.
  std::vector<std::array<std::string, 2>> names_sharing_a_key;
};

/// Opens the rig's windows and runs `work` with them on another thread. This thread, which must be the main
/// one, does nothing meanwhile but stamp input, so reaction times are not rounded to frames. Closing the
/// window or a SIGTERM sets `controls.stop`. Refuses a display that nobody could see, or that is not the
/// rig's.
void with_display(const Rig& rig, Controls& controls,
                  const std::function<void(Screen&, const DisplayFacts&)>& work);

struct Desktop {
  glm::ivec2 resolution_px;
  glm::dvec2 size_mm;  // as the monitor claims, which may be wrong
  double refresh_hz;
};

/// Nothing if there is no display, or none in this build.
std::optional<Desktop> find_desktop();

/// Plays RGB frames in an ordinary window until `next_frame` returns none or the user closes it.
void play_in_window(const std::string& title, glm::ivec2 size_px, double frame_hz,
                    const std::function<std::span<const std::uint8_t>()>& next_frame);

}  // namespace panum
