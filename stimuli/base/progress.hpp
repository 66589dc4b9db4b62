#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

namespace panum {

/// Told how much of some long work is done; `total` is 0 if it is not known. Libraries never print.
using Progress = std::function<void(std::string_view work, std::size_t done, std::size_t total)>;

inline void no_progress(std::string_view /*work*/, std::size_t /*done*/, std::size_t /*total*/) {}

}  // namespace panum
