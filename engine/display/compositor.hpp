#pragma once

#include "engine/display/shaders.hpp"
#include "engine/display/textures.hpp"

namespace panum {

/// Turns two linear images into drive levels in the current framebuffer: placement, mirror flips, crosstalk,
/// calibration and dithering. It never touches the system's gamma ramp. Its objects go with the GL context.
class Compositor {
 public:
  Compositor(const Rig& rig, glm::ivec2 window_px, int bits);

  void begin_frame() { draws_before_frame_ = draws_; }
  /// The next frame gets the last one's dither, so that a still picture stays still.
  void keep_dither() { draws_ = draws_before_frame_; }
  /// Blackens whatever `draw` will not reach.
  void clear_the_rest() const;
  /// Draws the image of the eye that has this place, with its top left at `corner`.
  void draw(const Textures::Slot& slot, Eye place, glm::ivec2 corner, bool photodiode_lit);

 private:
  /// To one gun, or without that to all that the eye sees.
  void draw_channel(const PerEye<Textures::Picture>& pictures, Eye place, const Rect& area,
                    std::optional<std::size_t> gun);
  void fill(const Rect& window_area, const Program& program) const;
  void fill_with_level(const Rect& window_area, float level) const;
  void draw_codes(const Rect& area, Eye place, bool photodiode_lit) const;

  const Rig& rig_;
  glm::ivec2 window_px_, eye_px_;
  /// For red, green, blue and grey.
  PerEye<std::array<GLuint, 4>> level_tables_{};
  Program flat_, textured_;
  GLuint draws_ = 0, draws_before_frame_ = 0;
};

}  // namespace panum
