// Whether the display can give the light that a phase asks for.
#pragma once

#include "engine/trial/feasibility.hpp"

namespace panum {

/// The least and the most of each gun.
struct LightSpan {
  Rgb low, high;

  /// How far beyond 0 and 1 it goes.
  [[nodiscard]] double excess() const;
};

/// It is given the layers of each moment of one phase in turn.
class GamutCheck {
 public:
  explicit GamutCheck(const Renderer& renderer) : renderer_(renderer) {}

  /// Refuses a layer that goes beyond the gamut by itself.
  void add_layer(const LayerType& type, const LayerInput& input, const Placement& placement);
  void end_moment(const Moment& moment);
  /// Draws a few of the moments at which layers that add would clip if all their peaks met.
  [[nodiscard]] std::optional<Finding> clipping() const;

 private:
  struct Covered {
    Rect area;
    LightSpan light;
  };

  const Renderer& renderer_;
  PerEye<std::vector<Covered>> covered_;
  double excess_ = 0;
  std::multimap<double, Moment, std::greater<>> doubtful_;
};

}  // namespace panum
