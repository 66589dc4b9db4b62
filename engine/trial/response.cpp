#include "engine/trial/response.hpp"

#include "stimuli/base/parameters.hpp"
#include "stimuli/base/text.hpp"

namespace panum {

Response Response::from_text(const std::optional<std::string>& text, bool is_number) {
  if (!text) return {};
  const std::optional<double> number = is_number ? parse_number(*text) : std::nullopt;
  return number ? Response(*number) : Response(*text);
}

Response::operator bool() const {
  if (const auto* holds = std::get_if<Holds>(&held_)) return holds->dominant.has_value();
  return !std::holds_alternative<std::monostate>(held_);
}

std::optional<std::string> Response::option() const {
  if (const auto* holds = std::get_if<Holds>(&held_)) return holds->dominant;
  if (const auto* option = std::get_if<std::string>(&held_)) return *option;
  return std::nullopt;
}

std::optional<double> Response::number() const {
  if (const auto* number = std::get_if<double>(&held_)) return *number;
  if (const auto* option = std::get_if<std::string>(&held_)) return parse_number(*option);
  return std::nullopt;
}

std::optional<std::string> Response::text() const {
  if (const auto* number = std::get_if<double>(&held_)) return to_text(Value(*number));
  if (const Direction* turn = direction()) {
    return fmt::format("{} {}", turn->azimuth_deg, turn->elevation_deg);
  }
  return option();
}

}  // namespace panum
