#pragma once

#include <SDL.h>

#include <memory>
#include <vector>

#include "engine/rig/rig.hpp"

namespace panum {

/// SDL's video system, for as long as this lives. Refuses the drivers that show nothing.
class Video {
 public:
  Video();
  ~Video() { SDL_Quit(); }
  Video(const Video&) = delete;
  Video& operator=(const Video&) = delete;
};

using Window = std::unique_ptr<SDL_Window, void (*)(SDL_Window*)>;

/// A rig's one or two full-screen windows, and the one GL context that draws to them.
struct RigWindows {
  explicit RigWindows(const Rig& rig);

  Video video;
  std::vector<Window> windows;
  std::unique_ptr<void, void (*)(void*)> context{nullptr, SDL_GL_DeleteContext};
};

}  // namespace panum
