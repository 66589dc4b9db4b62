#pragma once

#include <variant>

#include "engine/rig/rig.hpp"
#include "engine/trial/outcome.hpp"

namespace panum {

/// The tracker's answer to "time", or a sample. Both are on its own clock.
using TrackerLine = std::variant<Microseconds, GazeSample>;

/// Throws if the line breaks the protocol of docs/eye-tracking.md.
TrackerLine read_tracker_line(std::string_view line, const TrackerSettings& settings);

}  // namespace panum
