// What a scene offers to observers that sense more than the rig's two images.
#pragma once

#include "engine/trial/renderer.hpp"
#include "stimuli/base/retina.hpp"

namespace panum {

/// Of each visible layer that has any, at the phase's onset. A layer that only one eye sees has no position.
std::vector<LayerFacts> facts_in(const Phase& phase, double setting = 0);

/// In head coordinates, if a layer asks to be fixated.
std::optional<glm::dvec3> fixation_point_mm(const Phase& phase, double setting = 0);
/// Where the layer that an adjustment moves stands at this setting, if it stands at a distance.
std::optional<glm::dvec3> probe_point_mm(const Phase& phase, double setting);
/// One for each phase that takes time and has a point to fixate.
std::vector<double> fixated_distances_cm(const Presentation& shown);
double distance_cm_of(const glm::dvec3& point_mm);

/// For eyes this far apart; nothing if there is no sphere. Refuses textures, which such retinas cannot show.
std::optional<Retinas> retinas_of(const Renderer& renderer, const Moment& moment, double separation_mm);

}  // namespace panum
