#include "engine/rig/rig.hpp"

#include <glm/common.hpp>
#include <glm/matrix.hpp>

namespace panum {

Viewing Rig::viewing(double ipd_mm) const {
  return {eye_px().x, eye_px().y, size_mm / glm::dvec2(resolution_px), distance_mm, ipd_mm, arm_deg};
}

Rect Rig::visible(Eye eye) const {
  const Rect screen = viewing(0).screen();
  const glm::ivec2 offset = eyes[eye].offset_px;
  return screen.within({-offset.x, offset.y, screen.x1 - offset.x, screen.y1 + offset.y});
}

std::optional<glm::dvec2> Rig::shared_luminance() const {
  const auto& left = eyes[left_eye].calibration;
  const auto& right = eyes[right_eye].calibration;
  if (!left || !right) return std::nullopt;
  return glm::dvec2(std::max(left->black(), right->black()), std::min(left->white(), right->white()));
}

double Rig::drive_level(Eye eye, double light) const {
  const auto range = shared_luminance();
  return range ? eyes[eye].calibration->level(std::lerp(range->x, range->y, light))
               : std::pow(light, 1 / eyes[eye].gamma);
}

glm::mat2 Rig::seen_from_driven() const {
  const glm::vec2 leak(eyes[left_eye].crosstalk, eyes[right_eye].crosstalk);
  return {glm::vec2(1, leak.y) / (1.0F + leak), glm::vec2(leak.x, 1) / (1.0F + leak)};
}

double Rig::apply_crosstalk(StereoImage& images) const {
  if (!has_crosstalk()) return 0;
  const Rect patch = images[left_eye].patch.with(images[right_eye].patch);
  for (EyeImage& image : images) {
    image.pixels = image.read(patch);
    image.patch = patch;
  }
  const glm::mat2 seen = seen_from_driven();
  const glm::mat2 driven_from_wanted = glm::inverse(seen);
  double clipped = 0;
  for (std::size_t i = 0; i < patch.area(); ++i) {
    float& left = images[left_eye].pixels[i];
    float& right = images[right_eye].pixels[i];
    const glm::vec2 driven = driven_from_wanted * glm::vec2(left, right);
    const glm::vec2 excess = glm::clamp(driven, 0.0F, 1.0F) - driven;
    if (std::abs(excess.x) + std::abs(excess.y) < 1e-6F) continue;
    const glm::vec2 ghost = seen * excess;
    left += ghost.x;
    right += ghost.y;
    ++clipped;
  }
  return clipped / std::max(1.0, static_cast<double>(patch.area()));
}

}  // namespace panum
