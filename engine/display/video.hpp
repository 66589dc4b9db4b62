#pragma once

#include <SDL.h>

#include "engine/display/x11.hpp"

namespace panum {

/// SDL's video system, for as long as this lives. It takes Wayland where there is one, and refuses the
/// drivers that show nothing.
class Video {
 public:
  explicit Video(bool needs_title_bars = false);
  ~Video() { SDL_Quit(); }
  Video(const Video&) = delete;
  Video& operator=(const Video&) = delete;

  [[nodiscard]] std::vector<Monitor> monitors() const;
  /// SDL finds a window's X screen from its position, and every X screen begins at (0, 0). This starts SDL
  /// again so that it knows of only one.
  void keep_to_x_screen(int screen) const;

  /// Nothing on any other desktop.
  std::optional<XDesktop> x11;
};

}  // namespace panum
