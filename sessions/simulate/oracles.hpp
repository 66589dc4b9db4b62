// Observers that are told the right answer. They are for trying out procedures and analyses, and every output
// labels them as oracles.
#pragma once

#include "models/api/model_type.hpp"
#include "sessions/core/observer.hpp"
#include "sessions/core/study.hpp"

namespace panum {

struct OracleType {
  ModelType type;
  std::unique_ptr<Observer> (*make)(const Parameters& parameters, const Study& study);
};

const std::vector<OracleType>& oracle_types();

}  // namespace panum
