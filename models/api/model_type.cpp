#include "models/api/model_type.hpp"

#include <algorithm>
#include <set>
#include "stimuli/base/expression.hpp"

namespace panum {

const Parameter* ModelType::weights_parameter() const {
  const auto found = std::ranges::find(parameters, true, &Parameter::names_a_file);
  return found == parameters.end() ? nullptr : &*found;
}

const Parameter* ModelType::lapse_parameter() const {
  const auto found = std::ranges::find(parameters, true, &Parameter::is_lapse_rate);
  return found == parameters.end() ? nullptr : &*found;
}

void require_sound_parameters(const ModelType& type) {
  // A session's parameters hold these too, and a sweep's [[model]] has a name.
  std::set<std::string> taken{"model",         "model_version", "senses", "observer_number",
                              "imported_from", "draw_seed",     "name"};
  for (const Parameter& parameter : type.parameters) {
    if (!taken.insert(parameter.name).second) {
      refuse("a parameter cannot be called \"{}\", which is taken", parameter.name);
    }
    const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
    if (parameter.name.empty() || !std::ranges::all_of(parameter.name, is_plain)) {
      refuse("a parameter's name needs letters, digits and _ only, unlike \"{}\"", parameter.name);
    }
    if (parameter.min > parameter.max) refuse("the min of {} is above its max", parameter.name);
    if (parameter.fallback) std::ignore = parameter.checked(*parameter.fallback);
    if (parameter.is_lapse_rate && (parameter.kind != Parameter::Kind::number || parameter.min < 0 ||
                                    parameter.max > 1 || &parameter != type.lapse_parameter())) {
      refuse("{} cannot be the lapse rate; a model has one at most, between 0 and 1", parameter.name);
    }
  }
}

}  // namespace panum
