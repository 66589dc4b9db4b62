// What a scene offers to observers that sense more than the rig's two images.
#pragma once

#include "engine/trial/renderer.hpp"
#include "stimuli/base/retina.hpp"

namespace panum {

/// In head coordinates, if a layer is marked `fixate`.
std::optional<glm::dvec3> fixation_point_mm(const Renderer& renderer, const Moment& moment);

/// For eyes this far apart; nothing if there is no sphere. Refuses textures, which such retinas cannot show.
std::optional<Retinas> retinas_of(const Renderer& renderer, const Moment& moment, double separation_mm);

struct PickTarget {
  std::string option;
  std::string label;
  Direction direction;
};

/// The two spheres of a pick task, each with the option that names its side.
std::array<PickTarget, 2> pick_targets(const Presentation& shown, const Task& task);

}  // namespace panum
