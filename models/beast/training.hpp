#pragma once

#include "models/beast/network.hpp"
#include "stimuli/base/progress.hpp"
#include "stimuli/base/random.hpp"

namespace panum {

struct SceneRecipe {
  int spheres = 4;
  /// One size for all, so that size does not give distance away.
  double min_diameter_deg = 10, max_diameter_deg = 10;

  [[nodiscard]] std::vector<Sphere> draw(Rng rng) const;
};

/// Read's validation scenes: two spheres of 0.1 to 20 degrees.
inline constexpr SceneRecipe validation_recipe{2, 0.1, 20};

/// The nearest sphere whose centre is within the retinas' field, if there is one. In head coordinates.
const Sphere* nearest_visible(std::span<const Sphere> spheres);

struct Scenes {
  Scenes(const SceneRecipe& recipe, std::size_t count, const Rng& rng);
  Scenes(const Scenes&) = delete;
  Scenes& operator=(const Scenes&) = delete;

  struct Scene {
    LitInputs lit;
    glm::vec3 target;  // straight ahead if nothing is visible
    std::uint16_t label;
  };
  std::vector<Scene> scenes;

 private:
  std::vector<std::vector<std::uint16_t>> lit_;
};

struct Training {
  std::size_t scenes = 100'000;
  std::size_t epochs = 3;
  Seed seed = 1;
  double rate = 0.05;
  double weight_decay = 0;

  [[nodiscard]] std::string describe() const;
};

Network train_beast(const Training& training, const Scenes& scenes, const Progress& progress = no_progress);
Network train_beast(const Training& training, const Progress& progress = no_progress);

struct Accuracy {
  double exact = 0;
  double hits = 0;  // within 10 degrees of the target
};
Accuracy accuracy_on(const Network& network, const Scenes& scenes, double noise_sd = 0);

}  // namespace panum
