#include "sessions/showcase/scenes.hpp"
#include "stimuli/base/error.hpp"

namespace panum {

CastRays cast_at_meshes(const std::filesystem::path& /*folder*/) {
  refuse("this Panum was built without Assimp and Embree; build it with -DPANUM_MESHES=ON");
}

}  // namespace panum
