#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "engine/outcome.hpp"

namespace panum {

/// A key or button in the form that input events carry: lower case, as in "left", "a", "mouseleft" or
/// "button1". Refuses a name that no device sends, or that the operator needs.
std::string key_name(std::string_view typed);

inline constexpr std::string_view stop_key = "escape", pause_key = "f9", void_key = "f10";

/// Of fixed size, so that the frame loop can hold these without allocating.
struct InputEvent {
  enum Kind { down, repeat, up };

  InputEvent() = default;
  InputEvent(Microseconds at_us, Kind its_kind, std::string_view name) : time_us(at_us), kind(its_kind) {
    name.copy(letters.data(), letters.size() - 1);
  }
  [[nodiscard]] std::string_view key() const { return letters.data(); }

  Microseconds time_us = 0;
  Kind kind = down;
  std::array<char, 20> letters{};
};

}  // namespace panum
