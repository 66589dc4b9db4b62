#pragma once

#include "sessions/simulate/simulant.hpp"

namespace panum {

/// The whole of `panum`, with these models. A lab's own program can add to `standard_models()` and call this
/// from `main`.
int run_command_line(int argc, char** argv, const Registry& registry);

}  // namespace panum
