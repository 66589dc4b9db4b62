#pragma once

#include <GL/glew.h>

#include "engine/rig/rig.hpp"

namespace panum {

/// The shaders that turn linear light into drive levels, and where their uniforms are.
struct Program {
  GLuint id;
  GLint place, image_from_window, patch, other_patch, backgrounds, cancel, inverse_gamma, flat_level,
      noise_seed;
};

/// Without `textured`, it fills with one level.
Program build_program(const Rig& rig, glm::ivec2 window_px, int bits, bool textured);

}  // namespace panum
