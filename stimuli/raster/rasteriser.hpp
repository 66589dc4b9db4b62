#pragma once

#include <span>

#include "stimuli/scene/marks.hpp"

namespace panum {

/// Draws one channel of these marks, the first at the back, into an image whose size and background are
/// already set. The pixels are the same to the last bit on every SIMD target and with any number of threads.
/// Marks that add may take them beyond 0 and 1.
void rasterise(std::span<const Mark> marks, EyeImage& image, int channel = 0);
void rasterise(const Scene& scene, int channel, StereoImage& images);

}  // namespace panum
