// Textured triangles, in perspective.
#pragma once

#include "stimuli/scene/marks.hpp"

namespace panum {

/// Adds the smaller levels to a texture that has its first.
void add_levels(Texture& texture);

/// Each pixel averages the texture over its own footprint, so a steep slant neither aliases nor blurs across
/// it.
Bitmap project(const Surface& surface, const Rect& area);

}  // namespace panum
