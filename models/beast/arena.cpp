#include "models/beast/arena.hpp"

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "models/beast/beast.hpp"
#include "models/beast/noise.hpp"

namespace panum {

Arena::Arena(const Network& network, Seed seed) : network_(network), rng_(seed, "arena") {
  constexpr double radius = 0.55;
  constexpr double speed = 2;
  while (spheres.size() < 6) {
    const glm::dvec3 centre{rng_.uniform(-6, 6), rng_.uniform(-6, 6), rng_.uniform(-6, 6)};
    // The first starts ahead, so that there is something to see.
    if (glm::length(centre) < keep_out + radius || (spheres.empty() && centre.z < 3)) continue;
    spheres.push_back({centre, radius});
    velocities_.push_back(speed * glm::normalize(glm::dvec3{rng_.normal(), rng_.normal(), rng_.normal()}));
  }
  decide();
}

void Arena::step() {
  move();
  if (++steps_ % steps_per_decision == 0) decide();
}

// Each bounce happens only while approaching, so that nothing sticks.
void Arena::move() {
  for (std::size_t i = 0; i < spheres.size(); ++i) {
    Sphere& sphere = spheres[i];
    glm::dvec3& velocity = velocities_[i];
    sphere.centre += velocity / double{steps_per_second};
    for (int axis = 0; axis < 3; ++axis) {
      if (std::abs(sphere.centre[axis]) > wall - sphere.radius && sphere.centre[axis] * velocity[axis] > 0) {
        velocity[axis] *= -1;
      }
    }
    if (glm::length(sphere.centre) < keep_out + sphere.radius && glm::dot(sphere.centre, velocity) < 0) {
      velocity = glm::reflect(velocity, glm::normalize(sphere.centre));
    }
    for (std::size_t j = 0; j < i; ++j) {
      const glm::dvec3 apart = sphere.centre - spheres[j].centre;
      const double closing = glm::dot(velocity - velocities_[j], glm::normalize(apart));
      if (glm::length(apart) > sphere.radius + spheres[j].radius || closing >= 0) continue;
      velocity -= closing * glm::normalize(apart);
      velocities_[j] += closing * glm::normalize(apart);
    }
  }
}

void Arena::decide() {
  const glm::dmat3 world_from_head = gaze.world_from_head();
  std::vector<Sphere> seen = spheres;
  for (Sphere& sphere : seen) sphere.centre = glm::transpose(world_from_head) * sphere.centre;
  retinas = cast_retinas({seen, seen});
  add_noise(retinas, beast_noise_sd, rng_);
  activity = network_.activity(retinas);
  const glm::dvec3& turn = Network::output_grid().ray(Network::winner(activity));
  gaze = Direction::of(world_from_head * turn);
  nearest.reset();
  if (const Sphere* target = nearest_visible(seen)) {
    nearest = target - seen.data();
    ++chances_;
    hits_ += angle_between_deg(turn, target->centre) <= 10 ? 1 : 0;
  }
}

}  // namespace panum
