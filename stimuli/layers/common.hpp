// Parameters and placement that layers share.
#pragma once

#include "stimuli/scene/layer.hpp"

namespace panum {

/// Vergence steps beyond 4 degrees are not fused in the time of a trial.
inline constexpr FusionLimits flat_fusion{4, 4};

/// About the clinical limits of convergence at near (recovery 11, break 21 prism dioptres), both ways.
inline constexpr FusionLimits convergence_fusion{.warn_deg = 6, .refuse_deg = 12, .nearest_cm = 15};

/// Of the nearest and the farthest of these distances, the vergence of whichever is further from the
/// screen's.
double greater_demand_deg(const Viewing& viewing, Range distances_mm);

/// Every layer has these: which eyes see it, and how it joins the layers behind.
ParameterTable eye_parameters();

/// For a shape of one colour.
ParameterTable shape_parameters();
void colour_shape(const Parameters& values, Placement& placement);

/// For a layer that lies flat on the screen, with a position and a disparity. Includes `eye_parameters`.
ParameterTable flat_parameters();
LayerFacts flat_facts(const Parameters& values);
Placement place_flat(const LayerInput& input, glm::dvec2 size_deg);
/// The same with two pixels to spare, for shapes that bring their own edges. It calls `colour_shape`.
Placement place_flat_shapes(const LayerInput& input, glm::dvec2 size_deg);

ParameterTable aperture_parameters();
void shape_apertures(const LayerInput& input, Placement& placement);

/// For a pattern that modulates the background within an aperture. The aperture moves with the
/// disparity, because a fixed one would hold vergence still. Includes the tables above.
ParameterTable texture_parameters(double contrast);
Placement place_texture(const LayerInput& input);
/// For a texture whose disparity lies within an aperture that has none.
Placement place_texture_in_fixed_aperture(const LayerInput& input);
double eye_contrast(const Parameters& values, Eye eye);

/// For a layer with random content.
ParameterTable pattern_parameters();
Rng pattern_rng(const LayerInput& input);
int frames_per_pattern(const Layer& layer);
double patterns_hz(const Layer& layer);
/// Whether one pattern will be drawn again and again, and so is worth keeping.
bool is_pattern_reused(const Layer& layer);
/// Whether one pattern may be seen through apertures of different sizes: it has a number, or its aperture
/// changes while it is shown. Any other is seen once, and can be made to fit.
bool outlasts_its_aperture(const Layer& layer);

}  // namespace panum
