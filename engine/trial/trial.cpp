#include "engine/trial/trial.hpp"

#include <algorithm>

namespace panum {

bool Phase::uses(std::string_view variable) const {
  return std::ranges::any_of(layers, [&](const Layer& layer) { return layer.uses(variable); });
}

bool Presentation::has_colour() const {
  const auto is_coloured = [](const Phase& phase) {
    return std::ranges::any_of(phase.layers, &Layer::has_colour);
  };
  return !is_grey(background_of(left_eye)) || !is_grey(background_of(right_eye)) ||
         std::ranges::any_of(phases, is_coloured);
}

}  // namespace panum
