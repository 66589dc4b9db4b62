// A surface layer's shape and texture, before it is placed in the room.
#pragma once

#include "stimuli/scene/layer.hpp"

namespace panum {

struct Sheet {
  /// About its own centre, with z pointing away from the observer.
  std::shared_ptr<const Mesh> mesh;
  /// Of the texture, laid flat.
  glm::dvec2 size_mm{};
};

Sheet sheet_of(const LayerInput& input);

/// Fine enough for the screen at the layer's distance. Refuses one that would be too large.
double texel_mm_for(const LayerInput& input, const Sheet& sheet);
/// Recent ones are kept, so a surface that only moves is not patterned again.
std::shared_ptr<const Texture> texture_of(const LayerInput& input, const Sheet& sheet);

}  // namespace panum
