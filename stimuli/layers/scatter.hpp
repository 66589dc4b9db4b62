// Random points on a plane with no end. An aperture, a disparity or a density only chooses which of them are
// drawn, and never moves one.
#pragma once

#include <array>
#include <glm/vec2.hpp>
#include <vector>

#include "stimuli/base/random.hpp"
#include "stimuli/base/units.hpp"

namespace panum {

struct ScatteredPoint {
  glm::dvec2 at_deg;
  /// From 0 at the front to 1 at the back. A higher density adds points behind the rest.
  double depth;
  /// Uniform on (0, 1), for its grey level, its size and the like.
  std::array<double, 3> traits;
  bool in_both_eyes;
};

struct ScatterRequest {
  glm::dvec2 low_deg, high_deg;
  double per_deg2;
  /// The proportion of the points that both eyes get. It changes nothing in the left eye.
  double shared;
  /// Whether to keep the points for a request that differs only a little in its bounds.
  bool is_reused = false;

  /// How many points are looked at for one eye, on average.
  [[nodiscard]] double cost() const;
};

/// A Poisson process for each eye, from front to back.
PerEye<std::vector<ScatteredPoint>> scatter_endlessly(const ScatterRequest& request, const Rng& rng);

}  // namespace panum
