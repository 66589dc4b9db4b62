// Parameters and placement that layers share.
#pragma once

#include "stimuli/scene/layer.hpp"

namespace panum {

/// Vergence steps beyond 4 degrees are not fused in the time of a trial.
inline constexpr FusionLimits flat_fusion{4, 4};

ParameterTable eye_parameters();
Parameter luminance_parameter(double fallback);

/// For a layer that lies flat on the screen, with a position and a disparity. Includes `eye_parameters`.
ParameterTable flat_parameters();
LayerFacts flat_facts(const Parameters& values);
Placement place_flat(const LayerInput& input, glm::dvec2 size_deg);
/// The same with two pixels to spare, for shapes that bring their own edges.
Placement place_flat_shapes(const LayerInput& input, glm::dvec2 size_deg);

ParameterTable aperture_parameters();
void shape_apertures(const LayerInput& input, Placement& placement);

/// For a pattern that modulates the background within an aperture. The aperture moves with the
/// disparity, because a fixed one would hold vergence still. Includes the tables above.
ParameterTable texture_parameters(double contrast);
Placement place_texture(const LayerInput& input);
double eye_contrast(const Parameters& values, Eye eye);

/// For a layer with random content.
ParameterTable pattern_parameters();
Rng pattern_rng(const LayerInput& input);
int frames_per_pattern(const Layer& layer);
/// Whether one pattern may be seen through apertures of different sizes: it has a number, or its aperture
/// changes while it is shown. Any other is seen once, and can be made to fit.
bool outlasts_its_aperture(const Layer& layer);

}  // namespace panum
