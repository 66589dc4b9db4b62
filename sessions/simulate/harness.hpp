#pragma once

#include "models/api/model.hpp"
#include "sessions/core/observer.hpp"

namespace panum {

/// Puts a model in a participant's place. The harness owns the eyes, and passes on nothing of a trial but the
/// task and the senses that the model asked for.
std::unique_ptr<Observer> make_harness(ModelFactory factory);

}  // namespace panum
