#include "engine/rig/stereo_modes.hpp"

namespace panum {

const std::vector<StereoMode>& stereo_modes() {
  static const std::vector<StereoMode> modes{
      {.name = "side-by-side", .tiles = {2, 1}},
      {.name = "crossed", .tiles = {2, 1}, .left_eye_is_last = true},
      {.name = "top-bottom", .tiles = {1, 2}},
      {.name = "two-monitors", .separation = Separation::monitor},
      {.name = "row-interleaved", .separation = Separation::rows},
      {.name = "column-interleaved", .separation = Separation::columns},
      {.name = "anaglyph", .separation = Separation::colour},
      {.name = "quad-buffered", .separation = Separation::buffer},
      {.name = "frame-sequential", .separation = Separation::time},
  };
  return modes;
}

}  // namespace panum
