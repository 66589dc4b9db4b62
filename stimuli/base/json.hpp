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

template <>
struct nlohmann::adl_serializer<panum::Value> {
  static void to_json(json& out, const panum::Value& value) { out = panum::json_of(value); }
  static void from_json(const json& in, panum::Value& value) {
    if (in.is_number()) value = in.get<double>();
    if (in.is_boolean()) value = in.get<bool>();
    if (in.is_string()) value = in.get<std::string>();
  }
};

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& out, const std::optional<T>& value) { out = value ? json(*value) : json(); }
  static void from_json(const json& in, std::optional<T>& value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<T>());
  }
};
