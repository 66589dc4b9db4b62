// One table per layer, task and model feeds the parser, the help and the reference pages.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "stimuli/base/error.hpp"

namespace panum {

using Value = std::variant<double, std::string, bool>;
using Values = std::map<std::string, Value, std::less<>>;

/// Numbers get the shortest text that reads back exactly.
std::string to_text(const Value& value);
/// "a = 1, b = 2", for messages and labels.
std::string to_text(const Values& values);
/// The same to five figures.
std::string to_brief_text(Values values);

template <class Map>
std::vector<std::string> names_of(const Map& map) {
  std::vector<std::string> names;
  names.reserve(map.size());
  for (const auto& entry : map) names.push_back(entry.first);
  return names;
}

struct Parameter {
  enum class Kind { number, whole, text, flag };
  /// In place of a default: the user must give a value, or may leave it unset.
  enum Absence { required, unset };
  template <class T>
  using Default = std::variant<Absence, T>;

  std::string name;
  Kind kind = Kind::number;
  std::optional<Value> fallback;
  bool is_required = false;
  double min = 0, max = 0;
  std::vector<std::string> choices;
  std::string help;
  /// The file is stored with the session.
  bool names_a_file = false;
  /// By default it is the experiment's `font`.
  bool names_a_font = false;
  /// The same in every trial, so it cannot be an expression.
  bool is_constant = false;
  /// A methods paragraph states it even at its default.
  bool is_always_reported = false;
  /// Or whenever this other key is given.
  std::string companion;
  /// A trial in which it has a value is drawn in colour.
  bool gives_colour = false;
  /// Its expression may use each element's own `u`, `v` and `w`.
  bool is_per_element = false;

  /// Where `compare` looks for its value, if that is narrower than its range.
  std::optional<std::pair<double, double>> fit_range;
  /// It describes the person, as noise, gain or bias do, and is no part of the theory.
  bool is_nuisance = false;
  /// The proportion of a model's answers that are spread evenly over the options or the scale.
  bool is_lapse_rate = false;

  static Parameter number(std::string name, Default<double> fallback, double min, double max,
                          std::string help);
  static Parameter whole(std::string name, Default<double> fallback, double min, double max,
                         std::string help);
  static Parameter text(std::string name, const Default<std::string>& fallback, std::string help);
  static Parameter file(std::string name, Absence absence, std::string help);
  static Parameter choice(std::string name, const Default<std::string>& fallback,
                          std::vector<std::string> choices, std::string help);
  static Parameter flag(std::string name, bool fallback, std::string help);

  [[nodiscard]] Parameter as_font() const;
  [[nodiscard]] Parameter as_constant() const;
  [[nodiscard]] Parameter always_reported() const;
  [[nodiscard]] Parameter reported_with(std::string key) const;
  [[nodiscard]] Parameter as_colour() const;
  [[nodiscard]] Parameter per_element() const;
  [[nodiscard]] Parameter fitted_over(double low, double high) const;
  [[nodiscard]] Parameter as_nuisance() const;
  [[nodiscard]] Parameter as_lapse_rate() const;

  [[nodiscard]] bool is_numeric() const { return kind == Kind::number || kind == Kind::whole; }
  /// The value as this parameter's kind, or an InputError that gives the broken constraint.
  [[nodiscard]] Value checked(Value value) const;
  /// The same, from the command line.
  [[nodiscard]] Value parsed(std::string_view typed) const;
  [[nodiscard]] std::string allowed() const;
};

using ParameterTable = std::vector<Parameter>;

ParameterTable operator+(ParameterTable first, const ParameterTable& second);

/// A key that takes a list of three numbers, as `rgb` does, is the three parameters `rgb[0]` to `rgb[2]`.
ParameterTable list_of_three(const Parameter& each);
std::string item_name(std::string_view list, std::size_t index);
/// The key that a user writes: `rgb` for `rgb[1]`.
std::string key_of(const Parameter& parameter);

/// Checked values over a table's defaults. A value equal to its default is not held, so adding a parameter
/// to a table changes no stored trial.
class Parameters {
 public:
  explicit Parameters(const ParameterTable& table, const Values& values = {});

  void set(std::string_view name, Value value);
  /// Refuses if a required parameter has no value and is not among `given_later`.
  void require_complete(const std::vector<std::string>& given_later = {}) const;

  [[nodiscard]] bool has(std::string_view name) const;
  [[nodiscard]] double number(std::string_view name) const { return std::get<double>(value(name)); }
  [[nodiscard]] double number_or(std::string_view name, double otherwise) const {
    return has(name) ? number(name) : otherwise;
  }
  [[nodiscard]] int whole(std::string_view name) const { return static_cast<int>(number(name)); }
  [[nodiscard]] const std::string& text(std::string_view name) const {
    return std::get<std::string>(value(name));
  }
  [[nodiscard]] bool flag(std::string_view name) const { return std::get<bool>(value(name)); }

  /// Nothing if the list has no value.
  [[nodiscard]] std::optional<std::array<double, 3>> three(std::string_view list) const;

  [[nodiscard]] const ParameterTable& table() const { return *table_; }
  [[nodiscard]] const Values& given() const { return given_; }
  [[nodiscard]] Values with_defaults() const;

 private:
  [[nodiscard]] const Value* find(std::string_view name) const;
  [[nodiscard]] const Value& value(std::string_view name) const;

  const ParameterTable* table_;
  Values given_;
};

/// Finds a parameter, a layer type, a model or the like by its `name`, or refuses with the likely one.
template <class Entries>
const auto& find_named(const Entries& entries, std::string_view name, std::string_view what) {
  for (const auto& entry : entries) {
    if (entry.name == name) return entry;
  }
  std::vector<std::string> known;
  known.reserve(entries.size());
  for (const auto& entry : entries) known.emplace_back(entry.name);
  throw InputError(unknown_name(what, name, known));
}

}  // namespace panum
