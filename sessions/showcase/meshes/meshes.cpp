#include <assimp/postprocess.h>
#include <assimp/scene.h>
#if PANUM_EMBREE_VERSION == 3
#include <embree3/rtcore.h>
#else
#include <embree4/rtcore.h>
#endif

#include <assimp/Importer.hpp>
#include <glm/gtc/quaternion.hpp>
#include <memory>
#include <set>

#include "sessions/showcase/scenes.hpp"
#include "stimuli/base/error.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

using Device = std::shared_ptr<RTCDeviceTy>;
using Scene = std::shared_ptr<RTCSceneTy>;

void attach(const Scene& scene, RTCGeometry geometry) {
  rtcCommitGeometry(geometry);
  rtcAttachGeometry(scene.get(), geometry);
  rtcReleaseGeometry(geometry);
}

void intersect(const Scene& scene, RTCRayHit& hit) {
#if PANUM_EMBREE_VERSION == 3
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  rtcIntersect1(scene.get(), &context, &hit);
#else
  rtcIntersect1(scene.get(), &hit);
#endif
}

// Centred, and scaled to fit the sphere that it stands in for.
Scene load_mesh(const Device& device, const std::filesystem::path& file) {
  Assimp::Importer importer;
  const aiScene* loaded =
      importer.ReadFile(file.string(), aiProcess_ValidateDataStructure | aiProcess_Triangulate |
                                           aiProcess_PreTransformVertices);
  if (loaded == nullptr) refuse("{} is not a readable mesh: {}", file.string(), importer.GetErrorString());
  std::vector<glm::vec3> vertices;
  std::vector<glm::uvec3> triangles;
  glm::vec3 low(HUGE_VALF);
  glm::vec3 high(-HUGE_VALF);
  for (const aiMesh* mesh : std::span(loaded->mMeshes, loaded->mNumMeshes)) {
    for (const aiFace& face : std::span(mesh->mFaces, mesh->mNumFaces)) {
      if (face.mNumIndices == 3) {
        triangles.push_back(glm::uvec3(face.mIndices[0], face.mIndices[1], face.mIndices[2]) +
                            static_cast<unsigned>(vertices.size()));
      }
    }
    for (const aiVector3D& v : std::span(mesh->mVertices, mesh->mNumVertices)) {
      if (!std::isfinite(v.x + v.y + v.z)) {
        refuse("{} has a vertex that is not a finite number", file.string());
      }
      low = glm::min(low, vertices.emplace_back(v.x, v.y, v.z));
      high = glm::max(high, vertices.back());
    }
  }
  float radius = 0;
  for (glm::vec3& vertex : vertices) radius = std::max(radius, glm::length(vertex -= (low + high) / 2.0F));
  if (triangles.empty() || radius == 0) {
    refuse("{} has no surface; a point cloud must be meshed first", file.string());
  }
  for (glm::vec3& vertex : vertices) vertex *= static_cast<float>(scene_object_radius_cm) / radius;

  RTCGeometry geometry = rtcNewGeometry(device.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
  std::ranges::copy(vertices, static_cast<glm::vec3*>(rtcSetNewGeometryBuffer(
                                  geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(glm::vec3),
                                  vertices.size())));
  std::ranges::copy(triangles, static_cast<glm::uvec3*>(rtcSetNewGeometryBuffer(
                                   geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, sizeof(glm::uvec3),
                                   triangles.size())));
  Scene scene(rtcNewScene(device.get()), rtcReleaseScene);
  attach(scene, geometry);
  rtcCommitScene(scene.get());
  return scene;
}

}  // namespace

CastRays cast_at_meshes(const std::filesystem::path& folder) {
  if (!std::filesystem::is_directory(folder)) refuse("--meshes: there is no folder {}", folder.string());
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string extension = lower_case(entry.path().extension().string());
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (!hidden && (extension == ".obj" || extension == ".ply" || extension == ".stl")) {
      files.insert(entry.path());
    }
  }
  if (files.empty()) refuse("{} holds no OBJ, PLY or STL file", folder.string());
  const Device device(rtcNewDevice(nullptr), rtcReleaseDevice);
  std::vector<Scene> meshes;
  meshes.reserve(files.size());
  for (const std::filesystem::path& file : files) meshes.push_back(load_mesh(device, file));

  return [device, meshes](const std::vector<glm::dvec3>& centres_cm, const std::vector<glm::dvec3>& rays,
                          Rng rng) {
    const Scene scene(rtcNewScene(device.get()), rtcReleaseScene);
    for (const glm::dvec3& centre : centres_cm) {
      const glm::dvec4 turn{rng.normal(), rng.normal(), rng.normal(), rng.normal()};
      glm::mat4 world_from_mesh(glm::mat4_cast(glm::normalize(glm::dquat(turn.w, turn.x, turn.y, turn.z))));
      world_from_mesh[3] = glm::vec4(centre, 1);
      RTCGeometry instance = rtcNewGeometry(device.get(), RTC_GEOMETRY_TYPE_INSTANCE);
      rtcSetGeometryInstancedScene(instance, meshes[rng.below(meshes.size())].get());
      rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT4X4_COLUMN_MAJOR, &world_from_mesh);
      attach(scene, instance);
    }
    rtcCommitScene(scene.get());
    std::vector<double> distances_cm;
    for (const glm::dvec3& ray : rays) {
      const glm::vec3 direction(ray);
      RTCRayHit hit{
          {0, 0, 0, scene_nearest_cm, direction.x, direction.y, direction.z, 0, HUGE_VALF, ~0U, 0, 0}, {}};
      intersect(scene, hit);
      distances_cm.push_back(hit.ray.tfar);
    }
    return distances_cm;
  };
}

}  // namespace panum
