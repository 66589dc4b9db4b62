#pragma once

#include <algorithm>
#include <optional>

#include "models/beast/training.hpp"

namespace panum {

/// Spheres bounce in a cube while the beast turns its head. Size helps it here, so this illustrates the model
/// and is no evidence of stereopsis. Lengths are in interocular units.
class Arena {
 public:
  static constexpr double wall = 8, keep_out = 1.5;
  static constexpr int steps_per_second = 60, steps_per_decision = 6;

  /// `network` must outlive it.
  Arena(const Network& network, Seed seed);
  void step();

  /// Of the decisions with a sphere in view, those that landed within 10 degrees of the nearest.
  [[nodiscard]] double hit_rate() const { return hits_ / std::max(1.0, chances_); }

  std::vector<Sphere> spheres;
  Direction gaze;
  /// At the last decision.
  std::optional<std::size_t> nearest;
  Retinas retinas;
  Network::Row activity{};

 private:
  void move();
  void decide();

  const Network& network_;
  Rng rng_;
  std::vector<glm::dvec3> velocities_;
  int steps_ = 0;
  double hits_ = 0, chances_ = 0;
};

}  // namespace panum
