#pragma once

#include <GL/glew.h>

#include <vector>

#include "engine/rig/rig.hpp"

namespace panum {

/// Turns two linear images into drive levels in the current framebuffer: placement, mirror flips, crosstalk,
/// calibration and dithering. It never touches the system's gamma ramp. Its objects go with the GL context.
class Compositor {
 public:
  Compositor(const Rig& rig, int bits);

  void load(std::size_t slot, const StereoImage& images);
  void reserve(std::size_t slot);

  /// Draws one eye's image in its place. `place` is that eye's unless the rig swaps them.
  void draw(std::size_t slot, Eye place, bool photodiode_lit);
  void draw_both(std::size_t slot, bool photodiode_lit);

 private:
  struct Picture {
    GLuint texture = 0;
    glm::ivec2 capacity{};
    Rect patch;
    float background = 0;
  };
  struct Program {
    GLuint id;
    GLint place, image_from_window, patch, other_patch, background, cancel, inverse_gamma, flat_level,
        noise_seed;
  };

  PerEye<Picture>& pictures(std::size_t slot);
  void grow(Picture& picture, glm::ivec2 size);
  [[nodiscard]] Program build(bool textured) const;
  void fill(const Rect& window_area, const Program& program) const;

  Rig rig_;
  int bits_;
  glm::ivec2 eye_px_;
  std::vector<PerEye<Picture>> slots_;
  PerEye<GLuint> level_tables_{};
  Program flat_{}, textured_{};
  GLuint draws_ = 0;
};

}  // namespace panum
