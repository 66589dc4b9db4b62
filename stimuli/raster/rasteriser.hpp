#pragma once

#include <span>

#include "stimuli/scene/marks.hpp"

namespace panum {

/// Draws marks, the first at the back, into an image whose size and background are already set. The pixels
/// are the same to the last bit on every SIMD target and with any number of threads.
void rasterise(std::span<const Mark> marks, EyeImage& image);

}  // namespace panum
