#include "sessions/core/recorder.hpp"

#include <fmt/chrono.h>

#include <ctime>

namespace panum {

std::string version() { return PANUM_VERSION; }

constexpr std::string_view participant_prefix = "participant.";

void Session::set_ipd(std::optional<double> given_mm) {
  ipd_mm = given_mm.value_or(default_ipd_mm);
  if (!given_mm) params["ipd_is_assumed"] = true;
}

std::optional<double> Session::known_ipd_mm() const {
  return params.contains("ipd_is_assumed") ? std::nullopt : std::optional(ipd_mm);
}

Values Session::participant_values() const {
  Values values;
  for (const auto& [name, value] : facts) {
    if (name.starts_with(participant_prefix)) values[name.substr(participant_prefix.size())] = value;
  }
  return values;
}

void Session::add_participant_values(const Values& values) {
  for (const auto& [name, value] : values) facts[std::string(participant_prefix) + name] = value;
}

Sitting Sitting::now() {
  Sitting sitting;
  sitting.started_utc = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
  sitting.build = "panum " + version();
  return sitting;
}

}  // namespace panum
