#pragma once

#include <cstddef>

namespace panum::testing {

/// How often this thread has called `new`.
std::size_t allocations();
/// By all other threads together.
std::size_t allocations_off_main_thread();

}  // namespace panum::testing
