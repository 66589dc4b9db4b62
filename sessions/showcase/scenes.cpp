#include "sessions/showcase/scenes.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <glm/geometric.hpp>

#include "stimuli/base/retina.hpp"

namespace panum {

CastRays cast_at_spheres() {
  return [](const std::vector<glm::dvec3>& centres_cm, const std::vector<glm::dvec3>& rays, Rng /*rng*/) {
    std::vector<double> distances_cm(rays.size(), HUGE_VAL);
    for (const glm::dvec3& centre : centres_cm) {
      const double tangent_squared = glm::dot(centre, centre) - square(scene_object_radius_cm);
      for (std::size_t i = 0; i < rays.size(); ++i) {
        const double along = glm::dot(centre, rays[i]);
        if (square(along) < tangent_squared) continue;
        const double entry_cm = along - std::sqrt(square(along) - tangent_squared);
        if (entry_cm > scene_nearest_cm) distances_cm[i] = std::min(distances_cm[i], entry_cm);
      }
    }
    return distances_cm;
  };
}

std::vector<double> sample_scene_distances(const CastRays& cast, Seed seed) {
  const glm::dvec3 box_cm(300, 300, 810);
  const double mean_count =
      box_cm.x * box_cm.y * box_cm.z / (scene_mean_free_path_cm * pi * square(scene_object_radius_cm));
  std::vector<std::vector<double>> scenes(200);
  tbb::parallel_for(std::size_t{0}, scenes.size(), [&](std::size_t scene) {
    Rng rng(seed, "scene", scene);
    // A Poisson count with a mean of thousands is normal.
    std::vector<glm::dvec3> centres_cm(
        static_cast<std::size_t>(mean_count + std::sqrt(mean_count) * rng.normal()));
    for (glm::dvec3& centre : centres_cm) {
      centre = glm::dvec3{rng.uniform(-0.5, 0.5), rng.uniform(-0.5, 0.5), rng.uniform()} * box_cm;
    }
    std::vector<glm::dvec3> rays(50);
    for (glm::dvec3& ray : rays) ray = Direction{rng.uniform(-10, 10), rng.uniform(-10, 10)}.unit();
    scenes[scene] = cast(centres_cm, rays, rng.fork("objects"));
  });
  std::vector<double> distances_cm;
  for (const std::vector<double>& scene : scenes) {
    std::ranges::copy_if(scene, std::back_inserter(distances_cm), [](double d) { return std::isfinite(d); });
  }
  return distances_cm;
}

}  // namespace panum
