#pragma once

#include <nlohmann/json.hpp>

#include "stimuli/base/parameters.hpp"

namespace panum {

/// Keys are sorted, so equal content gives equal text and equal hashes.
using Json = nlohmann::json;

inline Json json_of(const Value& value) {
  return std::visit([](const auto& held) { return Json(held); }, value);
}

inline Json json_of(const Values& values) {
  Json object = Json::object();
  for (const auto& [name, value] : values) object[name] = json_of(value);
  return object;
}

inline Values values_of(const Json& object) {
  Values values;
  for (const auto& [name, value] : object.items()) {
    if (value.is_number()) values[name] = value.get<double>();
    if (value.is_boolean()) values[name] = value.get<bool>();
    if (value.is_string()) values[name] = value.get<std::string>();
  }
  return values;
}

}  // namespace panum
