#include "engine/devices/marker.hpp"

#include <cmath>
#include "stimuli/base/text.hpp"

namespace panum {

std::optional<Marker> Marker::find_in(std::string_view message) {
  const std::size_t at = message.find("PANUM ");
  if (at == std::string_view::npos) return std::nullopt;
  const std::vector<std::string> words = split(trim(message.substr(at)), ' ');
  if (words.size() != 4) return std::nullopt;
  const auto sitting = parse_number(words[2]);
  const auto time_us = parse_number(words[3]);
  if (!sitting || !time_us || *sitting < 1 || *sitting > 1e9 || std::abs(*time_us) > 1e15) {
    return std::nullopt;
  }
  return Marker{words[1], static_cast<std::size_t>(*sitting), std::llround(*time_us)};
}

}  // namespace panum
