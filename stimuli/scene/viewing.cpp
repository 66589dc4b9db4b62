#include "stimuli/scene/viewing.hpp"

#include <glm/matrix.hpp>

#include "stimuli/base/retina.hpp"

namespace panum {
namespace {

glm::dvec2 px_from_mm(const Viewing& viewing, glm::dvec2 from_centre_mm) {
  return viewing.centre_px() + from_centre_mm / viewing.pitch_mm * glm::dvec2(1, -1);
}

}  // namespace

glm::dvec2 Viewing::px_from_deg(glm::dvec2 offset_deg) const {
  return px_from_mm(*this, offset_deg * (distance_mm * radians(1)));
}

double Viewing::centre_vergence_deg() const {
  return 2 * arm_deg.value_or(degrees(half_vergence_rad(ipd_mm, distance_mm)));
}

glm::dvec3 Viewing::eye_from_head(Eye eye, glm::dvec3 point_mm) const {
  const glm::dvec3 from_eye = point_mm - eye_position(eye) * ipd_mm;
  if (!arm_deg) return from_eye;
  return glm::transpose(Direction{2 * *arm_deg * eye_share(eye), 0}.world_from_head()) * from_eye;
}

glm::dvec2 Viewing::px_from_plane(Eye eye, glm::dvec2 plane_mm) const {
  return px_from_mm(*this, arm_deg ? plane_mm : plane_mm + glm::dvec2(eye_position(eye)) * ipd_mm);
}

glm::dvec2 Viewing::project(Eye eye, glm::dvec3 point_mm) const {
  const glm::dvec3 ray = eye_from_head(eye, point_mm);
  // A point beside or behind the eye lands far off the screen, never mirrored onto it.
  return px_from_plane(eye, glm::dvec2(ray) * distance_mm / std::max(ray.z, 1e-3));
}

glm::dmat4x3 Viewing::camera(Eye eye) const {
  const auto image_of = [&](glm::dvec3 point_mm) {
    const glm::dvec3 ray = eye_from_head(eye, point_mm);
    const glm::dvec2 foot_px = px_from_plane(eye, {0, 0});
    return glm::dvec3(px_from_plane(eye, glm::dvec2(ray) * distance_mm) - foot_px + foot_px * ray.z, ray.z);
  };
  const glm::dvec3 origin = image_of({0, 0, 0});
  return {image_of({1, 0, 0}) - origin, image_of({0, 1, 0}) - origin, image_of({0, 0, 1}) - origin, origin};
}

}  // namespace panum
