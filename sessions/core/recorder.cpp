#include "sessions/core/recorder.hpp"

#include <fmt/chrono.h>

#include <ctime>

namespace panum {

std::string version() { return PANUM_VERSION; }

Sitting Sitting::now() {
  Sitting sitting;
  sitting.started_utc = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
  sitting.build = "panum " + version();
  return sitting;
}

}  // namespace panum
