#include "engine/trial/trial.hpp"

#include <algorithm>

namespace panum {

bool Phase::uses(std::string_view variable) const {
  return std::ranges::any_of(layers, [&](const Layer& layer) { return layer.uses(variable); });
}

}  // namespace panum
