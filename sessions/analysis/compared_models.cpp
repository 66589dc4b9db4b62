#include "sessions/analysis/compared_models.hpp"

#include <cmath>
#include "stimuli/base/text.hpp"

namespace panum {

namespace {

constexpr std::size_t max_candidates = 1000;

// Without a grid of its own, a parameter is tried over its whole range.
std::vector<Value> numbers_to_try(const Parameter& parameter) {
  const Parameter::Grid grid =
      parameter.fit_grid.value_or(Parameter::Grid{.low = parameter.min, .high = parameter.max, .count = 15});
  constexpr double widest_range = 1e4;
  const bool in_logs = grid.low > 0;
  if ((in_logs ? grid.high / grid.low : grid.high - grid.low) > widest_range) {
    refuse("say which values to try, as in --fit {}=1,2,3", parameter.name);
  }
  std::vector<Value> values;
  for (int i = 0; i < grid.count; ++i) {
    const double along = i / std::max(1.0, grid.count - 1.0);
    const double exact =
        in_logs ? grid.low * std::pow(grid.high / grid.low, along) : std::lerp(grid.low, grid.high, along);
    const double rounded = parameter.kind == Parameter::Kind::whole
                               ? std::round(exact)
                               : *parse_number(fmt::format("{:.3g}", exact));
    const Value value = std::clamp(rounded, parameter.min, parameter.max);
    if (values.empty() || values.back() != value) values.push_back(value);
  }
  return values;
}

std::vector<Value> values_to_try(const Parameter& parameter, const std::string& request) {
  if (const std::size_t equals = request.find('='); equals != std::string::npos) {
    std::vector<Value> values;
    for (const std::string& typed : split(request.substr(equals + 1), ','))
      values.push_back(parameter.parsed(trim(typed)));
    return values;
  }
  if (parameter.is_numeric()) return numbers_to_try(parameter);
  if (parameter.kind == Parameter::Kind::flag) return {false, true};
  if (parameter.choices.empty()) refuse("say which values to try, as in --fit {}=a,b,c", parameter.name);
  return {parameter.choices.begin(), parameter.choices.end()};
}

void cross_with(const std::string& name, const std::vector<Value>& values, ComparedModel& model) {
  if (model.candidates.size() * values.size() > max_candidates) {
    refuse("--fit makes over {} settings of {}, which is the limit", max_candidates, model.spec.label);
  }
  const std::vector<ComparedModel::Candidate> before = std::exchange(model.candidates, {});
  for (const Value& value : values) {
    for (const ComparedModel::Candidate& candidate : before) {
      model.candidates.push_back(
          {.request = candidate.request.with(name, value), .fitted = candidate.fitted});
      model.candidates.back().fitted[name] = value;
    }
  }
}

}  // namespace

std::vector<ComparedModel> models_to_compare(const std::vector<ModelRequest>& requests,
                                             const std::vector<ModelSpec>& specs,
                                             const std::vector<std::string>& fit) {
  std::vector<ComparedModel> models;
  for (std::size_t i = 0; i < requests.size(); ++i)
    models.push_back({.spec = specs[i], .candidates = {{.request = requests[i]}}});
  for (const std::string& request : fit) {
    const std::string name = request.substr(0, request.find('='));
    std::vector<std::string> known;
    for (ComparedModel& model : models) {
      for (const Parameter& parameter : model.spec.type->parameters) {
        known.push_back(parameter.name);
        if (parameter.name != name) continue;
        cross_with(name, at_place("--fit " + request, [&] { return values_to_try(parameter, request); }),
                   model);
      }
    }
    if (std::ranges::count(known, name) == 0) refuse("--fit: {}", unknown_name("parameter", name, known));
  }
  return models;
}

std::vector<ModelRequest> all_candidates(std::span<const ComparedModel> models) {
  std::vector<ModelRequest> all;
  for (const ComparedModel& model : models) {
    for (const ComparedModel::Candidate& candidate : model.candidates) all.push_back(candidate.request);
  }
  return all;
}

}  // namespace panum
