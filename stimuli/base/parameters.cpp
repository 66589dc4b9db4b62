#include "stimuli/base/parameters.hpp"

#include <algorithm>
#include <cmath>

#include "stimuli/base/text.hpp"

namespace panum {
namespace {

template <class T>
Parameter make(std::string name, Parameter::Kind kind, const Parameter::Default<T>& fallback,
               std::string help) {
  Parameter parameter;
  parameter.name = std::move(name);
  parameter.kind = kind;
  parameter.help = std::move(help);
  if (const T* value = std::get_if<T>(&fallback)) {
    parameter.fallback = *value;
  } else {
    parameter.is_required = std::get<Parameter::Absence>(fallback) == Parameter::required;
  }
  return parameter;
}

}  // namespace

std::string to_text(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) return fmt::format("{}", *number + 0.0);  // no "-0"
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  return std::get<std::string>(value);
}

std::string to_text(const Values& values) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : values) parts.push_back(name + " = " + to_text(value));
  return join(parts, ", ");
}

std::string to_brief_text(Values values) {
  for (auto& entry : values) {
    if (const auto* number = std::get_if<double>(&entry.second)) {
      entry.second = fmt::format("{:.5g}", *number);
    }
  }
  return to_text(values);
}

Parameter Parameter::number(std::string name, Default<double> fallback, double min, double max,
                            std::string help) {
  Parameter parameter = make(std::move(name), Kind::number, fallback, std::move(help));
  parameter.min = min;
  parameter.max = max;
  return parameter;
}

Parameter Parameter::whole(std::string name, Default<double> fallback, double min, double max,
                           std::string help) {
  Parameter parameter = number(std::move(name), fallback, min, max, std::move(help));
  parameter.kind = Kind::whole;
  return parameter;
}

Parameter Parameter::text(std::string name, const Default<std::string>& fallback, std::string help) {
  return make(std::move(name), Kind::text, fallback, std::move(help));
}

Parameter Parameter::file(std::string name, Absence absence, std::string help) {
  Parameter parameter = text(std::move(name), absence, std::move(help));
  parameter.names_a_file = true;
  return parameter;
}

Parameter Parameter::choice(std::string name, const Default<std::string>& fallback,
                            std::vector<std::string> choices, std::string help) {
  Parameter parameter = text(std::move(name), fallback, std::move(help));
  parameter.choices = std::move(choices);
  return parameter;
}

Parameter Parameter::flag(std::string name, bool fallback, std::string help) {
  return make(std::move(name), Kind::flag, Default<bool>(fallback), std::move(help));
}

Parameter Parameter::as_font() const {
  Parameter marked = *this;
  marked.names_a_font = true;
  return marked;
}

Parameter Parameter::as_constant() const {
  Parameter marked = *this;
  marked.is_constant = true;
  return marked;
}

Parameter Parameter::always_reported() const {
  Parameter marked = *this;
  marked.is_always_reported = true;
  return marked;
}

Parameter Parameter::fitted_over(double low, double high) const {
  Parameter marked = *this;
  marked.fit_range = {low, high};
  return marked;
}

Parameter Parameter::as_nuisance() const {
  Parameter marked = *this;
  marked.is_nuisance = true;
  return marked;
}

Parameter Parameter::as_lapse_rate() const {
  Parameter marked = as_nuisance();
  marked.is_lapse_rate = true;
  return marked;
}

std::string Parameter::allowed() const {
  if (is_numeric()) {
    return fmt::format("a {}number from {} to {}", kind == Kind::whole ? "whole " : "", min, max);
  }
  if (kind == Kind::flag) return "true or false";
  return choices.empty() ? "text" : "one of " + join(choices, ", ");
}

Value Parameter::checked(Value value) const {
  const auto* number = std::get_if<double>(&value);
  if (kind == Kind::text) {
    std::string text = to_text(value);
    if (choices.empty()) return text;
    const auto match =
        std::ranges::find_if(choices, [&](const auto& c) { return lower_case(c) == lower_case(text); });
    if (match == choices.end()) throw InputError(unknown_name(name, text, choices));
    return *match;
  }
  if (kind == Kind::flag) {
    if (std::holds_alternative<bool>(value)) return value;
    if (number != nullptr && (*number == 0 || *number == 1)) return *number == 1;
  } else if (number != nullptr && *number >= min && *number <= max &&
             (kind == Kind::number || *number == std::floor(*number))) {
    return *number + 0.0;
  }
  if (const auto* text = std::get_if<std::string>(&value)) {
    refuse(R"({} must be {}, not the text "{}")", name, allowed(), *text);
  }
  refuse("{} must be {}, not {}", name, allowed(), to_text(value));
}

Value Parameter::parsed(std::string_view typed) const {
  if (kind == Kind::flag && (typed == "true" || typed == "false")) return typed == "true";
  const auto number = kind == Kind::text ? std::nullopt : parse_number(typed);
  return checked(number ? Value(*number) : Value(std::string(typed)));
}

ParameterTable operator+(ParameterTable first, const ParameterTable& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Parameter Parameter::reported_with(std::string key) const {
  Parameter marked = *this;
  marked.companion = std::move(key);
  return marked;
}

Parameter Parameter::as_colour() const {
  Parameter marked = *this;
  marked.gives_colour = true;
  return marked;
}

Parameter Parameter::per_element() const {
  Parameter marked = *this;
  marked.is_per_element = true;
  return marked;
}

std::string item_name(std::string_view list, std::size_t index) { return fmt::format("{}[{}]", list, index); }

std::string key_of(const Parameter& parameter) { return parameter.name.substr(0, parameter.name.find('[')); }

ParameterTable list_of_three(const Parameter& each) {
  ParameterTable items(3, each);
  for (std::size_t i = 0; i < items.size(); ++i) items[i].name = item_name(each.name, i);
  return items;
}

std::optional<std::array<double, 3>> Parameters::three(std::string_view list) const {
  if (!given_.contains(item_name(list, 0))) return std::nullopt;
  return std::array{number(item_name(list, 0)), number(item_name(list, 1)), number(item_name(list, 2))};
}

Parameters::Parameters(const ParameterTable& table, const Values& values) : table_(&table) {
  for (const auto& [name, value] : values) set(name, value);
}

void Parameters::set(std::string_view name, Value value) {
  const Parameter& parameter = find_named(*table_, name, "key");
  value = parameter.checked(std::move(value));
  if (value == parameter.fallback) {
    given_.erase(parameter.name);
  } else {
    given_.insert_or_assign(parameter.name, std::move(value));
  }
}

void Parameters::require_complete(const std::vector<std::string>& given_later) const {
  for (const Parameter& parameter : *table_) {
    if (parameter.is_required && !given_.contains(parameter.name) &&
        std::ranges::find(given_later, parameter.name) == given_later.end()) {
      refuse("{} is missing; add it ({}: {})", parameter.name, parameter.allowed(), parameter.help);
    }
  }
}

const Value* Parameters::find(std::string_view name) const {
  if (const auto found = given_.find(name); found != given_.end()) return &found->second;
  const auto parameter = std::ranges::find(*table_, name, &Parameter::name);
  return parameter != table_->end() && parameter->fallback ? &*parameter->fallback : nullptr;
}

bool Parameters::has(std::string_view name) const { return find(name) != nullptr; }

const Value& Parameters::value(std::string_view name) const {
  const Value* found = find(name);
  if (found == nullptr) refuse("{} is missing", name);
  return *found;
}

Values Parameters::with_defaults() const {
  Values all = given_;
  for (const Parameter& parameter : *table_) {
    if (parameter.fallback) all.emplace(parameter.name, *parameter.fallback);
  }
  return all;
}

}  // namespace panum
