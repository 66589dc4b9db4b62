#pragma once

#include <filesystem>

#include "models/beast/network.hpp"
#include "stimuli/base/progress.hpp"
#include "stimuli/base/random.hpp"

namespace panum {

struct ArenaRequest {
  Seed seed = 1;
  /// 0 plays a window until it is closed.
  double seconds = 0;
  /// A video file for ffmpeg to make, or a folder for PNG frames. With neither, a window.
  std::filesystem::path video, frames;
  bool overwrite = false;
};

/// Shows the arena, the gaze, both retinas and the output map. Returns the beast's hit rate.
double film_arena(const Network& network, const ArenaRequest& request,
                  const Progress& progress = no_progress);

}  // namespace panum
