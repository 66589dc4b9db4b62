#pragma once

#include <cstddef>

namespace panum::testing {

/// How often this thread has called `new`.
std::size_t allocations();

}  // namespace panum::testing
