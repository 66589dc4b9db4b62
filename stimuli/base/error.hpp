#pragma once

#include <fmt/format.h>

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace panum {

/// Something that the user can put right. The program exits with 2 for these and 1 for any other error.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) {
  throw InputError(fmt::format(message, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw std::runtime_error(fmt::format(message, std::forward<Args>(args)...));
}

/// Runs `work`, and puts `place` (such as "steps.toml:14") in front of any InputError.
template <class Work>
auto at_place(std::string_view place, Work&& work) {
  try {
    return work();
  } catch (const InputError& error) {
    refuse("{}: {}", place, error.what());
  }
}

/// The known name that is within a slip or two of this one; null if there is none.
const std::string* likely_meant(std::string_view name, std::span<const std::string> known);
/// `unknown key "disparty_deg"; did you mean "disparity_deg"?`, or the known names if none is close.
std::string unknown_name(std::string_view what, std::string_view name, std::span<const std::string> known);

}  // namespace panum
