// A picture file as one plane of light, at the size at which it is shown.
#pragma once

#include "stimuli/scene/layer.hpp"

namespace panum {

glm::ivec2 picture_size(const Asset& file);

struct Picture {
  /// With its top left at (0, 0).
  Bitmap bitmap;
  /// Each pixel counts by its opacity.
  double mean = 0, sd = 0;
  Range range;
};

/// One of red, green and blue, or else luminance. Recent ones are kept, so one that moves is not read again.
Picture picture_of(const Asset& file, glm::ivec2 size_px, std::optional<int> channel);

/// Turned clockwise about its centre, which then lies at `centre_px`.
Bitmap moved(const Picture& picture, glm::dvec2 centre_px, double angle_rad, const Rect& area);

}  // namespace panum
