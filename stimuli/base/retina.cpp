#include "stimuli/base/retina.hpp"

#include <algorithm>
#include <glm/geometric.hpp>

#include "stimuli/base/error.hpp"

namespace panum {

Direction Direction::of(const glm::dvec3& vector) {
  return {degrees(std::atan2(vector.x, vector.z)),
          degrees(std::atan2(vector.y, std::hypot(vector.x, vector.z)))};
}

glm::dvec3 Direction::unit() const {
  const double azimuth = radians(azimuth_deg);
  const double elevation = radians(elevation_deg);
  return {std::cos(elevation) * std::sin(azimuth), std::sin(elevation),
          std::cos(elevation) * std::cos(azimuth)};
}

glm::dmat3 Direction::world_from_head() const {
  const glm::dvec3 forward = unit();
  const glm::dvec3 right = Direction{azimuth_deg + 90, 0}.unit();
  return {right, glm::cross(forward, right), forward};
}

double angle_between_deg(const glm::dvec3& a, const glm::dvec3& b) {
  return degrees(std::atan2(glm::length(glm::cross(a, b)), glm::dot(a, b)));
}

Sphere Sphere::subtending(Direction direction, double distance, double diameter_deg) {
  return {direction.unit() * distance, distance * std::sin(radians(diameter_deg / 2))};
}

RetinaGrid::RetinaGrid(int side) : half_(side / 2) {
  for (int j = -half_; j <= half_; ++j) {
    const int reach = static_cast<int>(std::sqrt(half_ * half_ - j * j));
    rows_.push_back({static_cast<int>(rays_.size()) + reach, reach});
    for (int i = -reach; i <= reach; ++i) {
      const double rho = std::hypot(i, j);
      const double eccentricity = radians(edge_deg) * rho / half_;
      const double outwards = rho > 0 ? std::sin(eccentricity) / rho : 0;
      rays_.emplace_back(outwards * i, outwards * j, std::cos(eccentricity));
      positions_.emplace_back(i, j);
    }
  }
}

const RetinaGrid& RetinaGrid::standard() {
  static const RetinaGrid grid(51);
  return grid;
}

// Visits, in order, at least every cell within `radius_rad` of `vector`.
template <class Visit>
void RetinaGrid::visit_near(const glm::dvec3& vector, double radius_rad, Visit visit) const {
  const double sideways = std::sqrt(square(vector.x) + square(vector.y));
  const double eccentricity = std::atan2(sideways, vector.z);
  if (eccentricity - radius_rad > radians(edge_deg)) return;
  const double cells_per_rad = half_ / radians(edge_deg);
  const glm::dvec2 centre = glm::dvec2(vector) * (sideways > 0 ? eccentricity * cells_per_rad / sideways : 0);
  // In the front hemisphere the projection stretches no distance by more than pi / 2.
  const double reach = eccentricity < pi / 2 ? radius_rad * cells_per_rad * pi / 2 : 4.0 * half_;
  const auto first = [&](double at, int limit) {
    return std::max(-limit, static_cast<int>(std::ceil(at - reach)));
  };
  const auto last = [&](double at, int limit) {
    return std::min(limit, static_cast<int>(std::floor(at + reach)));
  };
  for (int j = first(centre.y, half_); j <= last(centre.y, half_); ++j) {
    const Row& row = *(rows_.begin() + j + half_);
    for (int cell = row.centre_cell + first(centre.x, row.reach),
             end = row.centre_cell + last(centre.x, row.reach);
         cell <= end; ++cell) {
      visit(static_cast<std::size_t>(cell));
    }
  }
}

std::size_t RetinaGrid::closest(const glm::dvec3& vector) const {
  // Inside the field a cell is never more than two spacings away.
  const bool inside = vector.z >= glm::length(vector) * std::cos(radians(edge_deg));
  std::size_t best = 0;
  visit_near(vector, inside ? 2 * radians(edge_deg) / half_ : pi, [&](std::size_t cell) {
    if (glm::dot(rays_[cell], vector) > glm::dot(rays_[best], vector)) best = cell;
  });
  return best;
}

void RetinaGrid::project(std::span<const Sphere> spheres, Eye eye, std::vector<std::uint16_t>& lit) const {
  const auto start = std::ssize(lit);
  for (const Sphere& sphere : spheres) {
    const glm::dvec3 to_centre = sphere.centre - eye_position(eye);
    const double distance = glm::length(to_centre);
    if (distance <= sphere.radius) refuse("the {} eye is inside a sphere", eye_name(eye));
    const double tangent = std::sqrt(square(distance) - square(sphere.radius));
    visit_near(to_centre, std::asin(sphere.radius / distance), [&](std::size_t cell) {
      if (glm::dot(rays_[cell], to_centre) >= tangent) {
        lit.push_back(static_cast<std::uint16_t>(eye * size() + cell));
      }
    });
  }
  std::sort(lit.begin() + start, lit.end());
  lit.erase(std::unique(lit.begin() + start, lit.end()), lit.end());
}

Retinas cast_retinas(const PerEye<std::vector<Sphere>>& seen_by) {
  const RetinaGrid& grid = RetinaGrid::standard();
  std::vector<std::uint16_t> lit;
  for (const Eye eye : both_eyes) grid.project(seen_by[eye], eye, lit);
  Retinas retinas(2 * grid.size());
  for (const std::uint16_t input : lit) retinas[input] = 1;
  return retinas;
}

}  // namespace panum
