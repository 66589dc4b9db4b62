#pragma once

#include <fmt/format.h>
#include "engine/trial/response.hpp"

namespace panum {

/// The text that ties a moment in an eye tracker's own recording to a sitting's clock.
struct Marker {
  std::string session;
  std::size_t sitting = 0;
  Microseconds time_us = 0;

  [[nodiscard]] std::string text() const { return fmt::format("PANUM {} {} {}", session, sitting, time_us); }
  static std::optional<Marker> find_in(std::string_view message);
};

}  // namespace panum
