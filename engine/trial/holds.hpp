#pragma once

#include "engine/trial/outcome.hpp"

namespace panum {

/// Each option's measure starts with this.
inline constexpr std::string_view hold_measure_prefix = "share_";

/// Makes the keys that were held between two times the response, with its events and measures. The changes
/// are in order, and may begin earlier. Time with no key down, or with several, counts for no option.
void record_holds(std::vector<Holds::Change> changes, const std::vector<std::string>& options,
                  Microseconds start_us, Microseconds end_us, Outcome& outcome);

}  // namespace panum
