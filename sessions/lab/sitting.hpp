#pragma once

#include "sessions/lab/run.hpp"
#include "sessions/store/store.hpp"

namespace panum {

/// Opens the display, and runs the session from wherever it had got to until it ends or the operator stops
/// it. An empty `store` is opened once the display has passed its test. Returns whether the session is
/// finished.
bool run_sitting(const Study& study, const Session& session, const RunOptions& options,
                 std::optional<Store>& store);

}  // namespace panum
