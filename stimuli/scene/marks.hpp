// What a layer asks the rasteriser to draw for one eye, in pixels and linear light.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <glm/vec2.hpp>
#include <span>
#include <variant>
#include <vector>

#include "stimuli/base/image.hpp"

namespace panum {

/// Coverage at `inside_px` from an edge. This two-pixel quadratic ramp (a tent filter) keeps a shape's
/// centroid within 0.01 px of its true place, where a one-pixel linear ramp errs by 0.05 px.
inline float edge_coverage(float inside_px) {
  const float s = std::clamp(inside_px, -1.0F, 1.0F);
  return 0.5F + s * (1 - std::abs(s) * 0.5F);
}

struct Disc {
  float x, y, radius, luminance;
};

/// Half-sizes along its own axes; the first axis points along (cos, sin) in pixel coordinates.
struct Oriented {
  float x, y, half_length, half_width, cos, sin, luminance;
};
struct Ellipse : Oriented {};
struct Box : Oriented {};

/// Fills in one row from pixel (x, y) rightwards. `opacity` starts at 1. Called from several threads.
using Shading = std::function<void(int x, int y, std::span<float> luminance, std::span<float> opacity)>;

/// Shapes are listed from front to back.
using Paint = std::variant<std::vector<Disc>, std::vector<Ellipse>, std::vector<Box>, Shading>;

struct Aperture {
  glm::dvec2 centre_px{};
  glm::dvec2 half_size_px{};
  bool round = false;
  /// The width of the fade, which is centred on the edge and never under two pixels.
  double edge_px = 0;

  [[nodiscard]] double half_edge_px() const { return std::max(1.0, edge_px / 2); }

  /// Every pixel that it lets through.
  [[nodiscard]] Rect bounds() const {
    const glm::dvec2 reach = half_size_px + half_edge_px();
    const auto pixel = [](double at) { return static_cast<int>(std::clamp(at, -1e6, 1e6)); };
    return {pixel(std::floor(centre_px.x - reach.x) + 1), pixel(std::floor(centre_px.y - reach.y) + 1),
            pixel(std::ceil(centre_px.x + reach.x)), pixel(std::ceil(centre_px.y + reach.y))};
  }
};

struct Mark {
  Aperture aperture;
  Paint paint;
};

}  // namespace panum
