#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "engine/trial/outcome.hpp"

namespace panum {

/// A key or button in the form that input events carry: lower case, as in "left", "a", "mouseleft" or
/// "button1". Refuses a name that no device sends, or that the operator needs.
std::string key_name(std::string_view typed);

inline constexpr std::string_view stop_key = "escape", pause_key = "f9", void_key = "f10";
/// For a message that waits for whichever key comes. No experiment can name it.
inline constexpr std::string_view any_key = "any key";

/// Gamepads and button boxes work whichever window has the focus.
bool needs_focus(std::string_view key);

/// Of fixed size, so that the frame loop can hold these without allocating.
struct InputEvent {
  /// `text` follows a key that typed something, and has what it typed in place of a name.
  enum Kind { down, repeat, up, text };

  InputEvent() = default;
  InputEvent(Microseconds at_us, Kind its_kind, std::string_view name, std::string_view second_name = {})
      : time_us(at_us), kind(its_kind) {
    name.copy(letters.data(), letters.size() - 1);
    second_name.copy(second_letters.data(), second_letters.size() - 1);
  }
  [[nodiscard]] std::string_view key() const { return letters.data(); }
  /// A key also stands in for the one in its place on a US keyboard, if the layout lacks that one.
  [[nodiscard]] std::string_view second_key() const { return second_letters.data(); }
  [[nodiscard]] bool is(std::string_view name) const {
    return !name.empty() && (key() == name || second_key() == name);
  }

  Microseconds time_us = 0;
  Kind kind = down;
  std::array<char, 20> letters{};
  std::array<char, 4> second_letters{};
};

}  // namespace panum
