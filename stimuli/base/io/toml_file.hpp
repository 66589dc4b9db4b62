// Reading TOML so that every complaint has a file and a line, and no key goes unread.
#pragma once

#include <toml++/toml.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "stimuli/base/parameters.hpp"

namespace panum {

toml::table parse_toml(std::string_view text, const std::string& file_name);

/// Applies one `path=TOML`, such as `factors.step=[1,2]`, `phase[0].duration_ms=50` or
/// `phase.probe.name="p"`.
void apply_override(toml::table& root, const std::string& assignment);

/// "file:line".
std::string place_of(const toml::node& node);

template <class... Args>
[[noreturn]] void refuse_at(const toml::node& node, fmt::format_string<Args...> message, Args&&... args) {
  refuse("{}: {}", place_of(node), fmt::format(message, std::forward<Args>(args)...));
}

using TomlEntry = std::pair<std::string, const toml::node*>;
/// In the order of the file.
std::vector<TomlEntry> entries_of(const toml::table& table);

const toml::table& table_of(const toml::node& node, std::string_view name);
const toml::node& required_key(const toml::table& table, std::string_view key, std::string_view example);
/// The items of a list. A lone value counts as a list of one, and a missing one as empty.
std::vector<const toml::node*> items_of(const toml::node* node);
Value value_of(const toml::node& node, std::string_view name);
/// One value, checked against `parameter`.
Value value_of(const toml::node& node, const Parameter& parameter);
/// A list of values, each checked against `parameter`. Exactly `count` of them unless that is 0.
std::vector<double> numbers_of(const toml::node& node, const Parameter& parameter, std::size_t count = 0);
/// The same for text. `list` may be null.
std::vector<std::string> texts_of(const toml::node* list, const Parameter& parameter);

/// A list of values, or `{ from, to, step }`.
std::vector<Value> levels_of(const toml::node& node, const std::string& name);

/// The parameter that a key sets, or null if the key is among `others`. Any other key is refused.
const Parameter* parameter_for(const TomlEntry& entry, const ParameterTable& parameters,
                               const std::vector<std::string>& others);

/// Reads the keys in `parameters`. The caller reads those in `others`.
Parameters read_parameters(const toml::table& table, const ParameterTable& parameters,
                           const std::vector<std::string>& others = {});

/// With each list of three as its three parameters.
std::vector<TomlEntry> with_lists_opened(const std::vector<TomlEntry>& entries,
                                         const ParameterTable& parameters);

}  // namespace panum
