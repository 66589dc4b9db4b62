#include "sessions/analysis/compared_models.hpp"

#include "sessions/simulate/simulant.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

constexpr std::size_t max_candidates = 1000;

std::vector<Value> grid_for(const Parameter& parameter, const std::string& request) {
  struct Usual {
    std::string_view name;
    double low, high;
    int count;
  };
  static constexpr std::array<Usual, 8> usual{{{"sigma_half_deg", 0.2, 4, 32},
                                               {"gain", 0.5, 2, 15},
                                               {"response_noise", 0.05, 0.8, 9},
                                               {"semisaturation", 0.0075, 0.48, 7},
                                               {"other_eye_weight", 1.0 / 32, 2, 7},
                                               {"horizontal_gain_per_s", 1, 8, 7},
                                               {"judgement_noise_arcmin", 1.5, 24, 5},
                                               {"noise_sd", 0.1, 1.6, 5}}};
  std::vector<Value> values;
  if (const std::size_t equals = request.find('='); equals != std::string::npos) {
    for (const std::string& typed : split(request.substr(equals + 1), ',')) {
      values.push_back(parameter.parsed(trim(typed)));
    }
    return values;
  }
  if (!parameter.choices.empty()) return {parameter.choices.begin(), parameter.choices.end()};
  const auto* grid = std::ranges::find(usual, parameter.name, &Usual::name);
  if (grid == usual.end()) refuse("say which values to try, as in --fit {}=1,2,3", parameter.name);
  for (int i = 0; i < grid->count; ++i) {
    values.emplace_back(*parse_number(
        fmt::format("{:.3g}", grid->low * std::pow(grid->high / grid->low, i / (grid->count - 1.0)))));
  }
  return values;
}

}  // namespace

std::vector<ComparedModel> models_to_compare(const std::vector<std::string>& models,
                                             const std::vector<std::string>& fit) {
  std::vector<ComparedModel> compared_models;
  compared_models.reserve(models.size());
  for (const std::string& model : models) compared_models.push_back({model, {model}, {{}}});
  for (const std::string& request : fit) {
    const std::string name = request.substr(0, request.find('='));
    std::vector<std::string> known;
    for (ComparedModel& compared : compared_models) {
      for (const Parameter& parameter : parameters_of(compared.label)) {
        if (known.emplace_back(parameter.name) != name) continue;
        const ComparedModel before = std::exchange(compared, {compared.label, {}, {}});
        for (const Value& value :
             at_place("--fit " + request, [&] { return grid_for(parameter, request); })) {
          for (std::size_t i = 0; i < before.candidates.size(); ++i) {
            compared.candidates.push_back(with_parameter(before.candidates[i], name, value));
            compared.fitted.emplace_back(before.fitted[i])[name] = value;
          }
        }
        if (compared.candidates.size() > max_candidates) {
          refuse("--fit makes over {} settings of {}, which is the limit", max_candidates, compared.label);
        }
      }
    }
    if (std::ranges::count(known, name) == 0) refuse("--fit: {}", unknown_name("parameter", name, known));
  }
  return compared_models;
}

std::vector<std::string> all_candidates(std::span<const ComparedModel> compared_models) {
  std::vector<std::string> all;
  for (const ComparedModel& compared : compared_models) {
    all.insert(all.end(), compared.candidates.begin(), compared.candidates.end());
  }
  return all;
}

}  // namespace panum
