// Everything particular to X11.
#pragma once

#include <optional>

#include "engine/trial/outcome.hpp"

namespace panum {

/// Xlib ends the process when its server dies, and cannot be stopped from doing so. This makes it say why.
void explain_lost_x_server();

bool x_has_window_manager();

/// Waits for the last swap, and returns the driver's own time for it. Nothing if the driver has none.
std::optional<Microseconds> driver_flip_time();

}  // namespace panum
