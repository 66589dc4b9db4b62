// What a layer asks the rasteriser to draw for one eye, in pixels and linear light. It is all plain data.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/mat4x3.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <memory>
#include <optional>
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

struct Uniform {
  float luminance;
};

/// mean + amplitude * cos(phase + radians_per_deg . at), where `at` is in degrees from the aperture's centre.
struct Wave {
  glm::dvec2 px_per_deg, radians_per_deg;
  double mean, amplitude, phase;
  /// Of a Gaussian envelope, which scales the opacity if it `fades`, and otherwise the amplitude.
  double sigma_deg;
  bool fades;
};

/// Rows of `area`, and clear beyond it.
struct Bitmap {
  using Plane = std::shared_ptr<const std::vector<float>>;

  Rect area;
  /// Without the first it has `luminance` throughout, and without the second it is opaque.
  Plane luminances, opacities;
  float luminance = 0;
};

/// Takes (x, y, z, 1) to (w * column, w * row, w), where w is positive in front of the eye.
using Camera = glm::dmat4x3;

struct Mesh {
  struct Vertex {
    glm::dvec3 at_mm;
    /// From the texture's centre, right and up.
    glm::dvec2 on_texture_mm;
  };
  std::vector<Vertex> vertices;
  std::vector<std::array<std::uint32_t, 3>> triangles;
};

struct Texture {
  glm::dvec2 texel_mm{};
  /// Each is half the size of the one before.
  std::vector<EyeImage> levels;
};

struct Surface {
  std::shared_ptr<const Mesh> mesh;
  std::shared_ptr<const Texture> texture;
  Camera camera;
  /// The luminances for which the texture has 0 and 1.
  float ground, ink;
};

/// Shapes are listed from front to back.
using Paint =
    std::variant<std::vector<Disc>, std::vector<Ellipse>, std::vector<Box>, Uniform, Wave, Bitmap, Surface>;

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

/// Turns a paint's luminance into red, green and blue, as offset + gain * luminance.
struct Tint {
  glm::dvec3 gain{1}, offset{0};

  [[nodiscard]] glm::dvec3 operator()(double luminance) const { return offset + gain * luminance; }
};

enum class Blend {
  over,  // hides what is behind it
  add,   // adds its difference from the background
};

struct Mark {
  Aperture aperture;
  Paint paint;
  Blend blend = Blend::over;
  float opacity = 1;
  Tint tint;
  /// A layer with colours of its own has a mark for each channel.
  std::optional<int> only_channel;
};

/// All that is on the screen at one moment.
struct Scene {
  struct View {
    glm::dvec3 background{};
    /// The first is at the back.
    std::vector<Mark> marks;
  };

  glm::ivec2 size_px{};
  /// 1 or 3. A grey scene's colours are all in their first place.
  int channels = 1;
  PerEye<View> views;
};

}  // namespace panum
