// Reading the beast's turns in the shipped experiments beast-pairs and beast-vertical.
#pragma once

#include <glm/geometric.hpp>

#include "sessions/analysis/observations.hpp"
#include "stimuli/base/retina.hpp"

namespace panum {

/// `of` is "turn", "near" or "far".
inline glm::dvec3 direction_in(const Observation& trial, const std::string& of) {
  return Direction{*trial.number(of + "_azimuth_deg"), *trial.number(of + "_elevation_deg")}.unit();
}

inline double turn_from_deg(const Observation& trial, const glm::dvec3& target) {
  return angle_between_deg(direction_in(trial, "turn"), target);
}

inline bool hits_near(const Observation& trial) {
  return turn_from_deg(trial, direction_in(trial, "near")) <= 10;
}
inline bool chooses_near(const Observation& trial) { return trial.is_correct(); }

/// Closer to the point between the spheres than to either.
inline bool chooses_ghost(const Observation& trial) {
  const glm::dvec3 near = direction_in(trial, "near");
  const glm::dvec3 far = direction_in(trial, "far");
  return turn_from_deg(trial, near + far) < std::min(turn_from_deg(trial, near), turn_from_deg(trial, far));
}

inline double elevation_error_deg(const Observation& trial) {
  return std::abs(*trial.number("turn_elevation_deg") - *trial.number("elevation_deg"));
}

inline double share_of(const Observations& trials, bool (*test)(const Observation&)) {
  return static_cast<double>(std::ranges::count_if(trials, test)) / static_cast<double>(trials.size());
}

}  // namespace panum
