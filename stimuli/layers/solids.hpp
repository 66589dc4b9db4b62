// Layers that stand at a distance, for observers that sense more than the screen.
#pragma once

#include <optional>

#include "stimuli/base/parameters.hpp"
#include "stimuli/base/retina.hpp"

namespace panum {

/// A disc's centre in head coordinates.
glm::dvec3 disc_position_mm(const Parameters& values);

/// A sphere in head coordinates and interocular units, without the display gain that people get.
/// One eye's view differs from the other's only if the layer has a vertical disparity.
Sphere sphere_iu(const Parameters& values, double eye_separation_mm, std::optional<Eye> eye = std::nullopt);

}  // namespace panum
