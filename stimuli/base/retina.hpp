// Wide-field retinas on a head that only turns. Lengths are in interocular units (iu): the eyes are at x =
// -0.5 and +0.5, with parallel axes.
#pragma once

#include <cstdint>
#include <glm/mat3x3.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <span>
#include <vector>

#include "stimuli/base/units.hpp"

namespace panum {

/// Fick angles: azimuth about the vertical axis, then elevation.
struct Direction {
  double azimuth_deg = 0;
  double elevation_deg = 0;

  static Direction of(const glm::dvec3& vector);
  [[nodiscard]] glm::dvec3 unit() const;
  /// For a head that looks this way without rolling.
  [[nodiscard]] glm::dmat3 world_from_head() const;
};

double angle_between_deg(const glm::dvec3& a, const glm::dvec3& b);

/// Where an eye is, for eyes one unit apart.
inline glm::dvec3 eye_position(Eye eye) { return {-eye_share(eye), 0, 0}; }

struct Sphere {
  glm::dvec3 centre{};
  double radius = 0;

  static Sphere subtending(Direction direction, double distance, double diameter_deg);
};

/// The cells of a square grid that fall within 70 degrees of the gaze, in azimuthal equidistant projection.
/// They are numbered from the bottom row up, and left to right.
class RetinaGrid {
 public:
  static constexpr double edge_deg = 70;

  explicit RetinaGrid(int side);
  /// 51 x 51, as in Read (2023).
  static const RetinaGrid& standard();

  [[nodiscard]] int side() const { return 2 * half_ + 1; }
  [[nodiscard]] std::size_t size() const { return rays_.size(); }
  [[nodiscard]] const glm::dvec3& ray(std::size_t cell) const { return rays_[cell]; }
  /// Column and row from the centre, rightwards and upwards.
  [[nodiscard]] glm::ivec2 position(std::size_t cell) const { return positions_[cell]; }
  /// The cell that points most nearly along `vector`.
  [[nodiscard]] std::size_t closest(const glm::dvec3& vector) const;

  /// Appends, in order and once each, the inputs that these spheres light in one eye. The left eye's cells
  /// are inputs 0 to size() - 1 and the right eye's follow. The spheres are in head coordinates.
  void project(std::span<const Sphere> spheres, Eye eye, std::vector<std::uint16_t>& lit) const;

 private:
  template <class Visit>
  void visit_near(const glm::dvec3& vector, double radius_rad, Visit visit) const;

  int half_;
  std::vector<glm::dvec3> rays_;
  std::vector<glm::ivec2> positions_;
  struct Row {
    int centre_cell, reach;
  };
  std::vector<Row> rows_;
};

/// Both retinas' images, the left first: 1 on any object and 0 elsewhere.
using Retinas = std::vector<float>;
Retinas cast_retinas(const PerEye<std::vector<Sphere>>& seen_by);

}  // namespace panum
