// Random scenes, and the distances at which rays from the eye meet them.
#pragma once

#include <filesystem>
#include <functional>
#include <glm/vec3.hpp>
#include <vector>

#include "stimuli/base/random.hpp"

namespace panum {

inline constexpr double scene_object_radius_cm = 5, scene_nearest_cm = 20, scene_mean_free_path_cm = 100;

/// The distance along each unit ray to its first hit beyond `scene_nearest_cm`, or infinity.
using CastRays = std::function<std::vector<double>(const std::vector<glm::dvec3>& centres_cm,
                                                   const std::vector<glm::dvec3>& rays, Rng rng)>;

/// With these, distances follow 20 cm + Exponential(100 cm).
CastRays cast_at_spheres();
/// Each object is one of the folder's OBJ, PLY or STL files, scaled to fit the sphere and turned at random.
/// Refuses a broken mesh by name.
CastRays cast_at_meshes(const std::filesystem::path& folder);

/// From 50 rays into each of 200 scenes. Rays that hit nothing are left out.
std::vector<double> sample_scene_distances(const CastRays& cast, Seed seed);

}  // namespace panum
