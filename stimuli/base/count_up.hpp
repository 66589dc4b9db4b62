#pragma once

#include <ranges>
#include <vector>

namespace panum {

/// 0, 1, 2 and so on, in the type of `count`.
template <std::integral Whole>
std::vector<Whole> count_up(Whole count) {
  return std::views::iota(Whole{0}, count) | std::ranges::to<std::vector>();
}

}  // namespace panum
