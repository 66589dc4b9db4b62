#pragma once

#include <glm/vec2.hpp>
#include <string>
#include <vector>

namespace panum {

/// What keeps the two eyes' images apart.
enum class Separation { place, monitor, rows, columns, colour, buffer, time };

struct StereoMode {
  std::string name;
  Separation separation = Separation::place;
  /// How many images fit across the screen, and down it.
  glm::ivec2 tiles{1, 1};
  bool left_eye_is_last = false;

  /// Whether both images fill one screen.
  [[nodiscard]] bool overlaps() const {
    return separation != Separation::place && separation != Separation::monitor;
  }
  /// Whether the eyes take the monitor's refreshes in turn.
  [[nodiscard]] bool alternates() const { return separation == Separation::time; }
};

const std::vector<StereoMode>& stereo_modes();

}  // namespace panum
