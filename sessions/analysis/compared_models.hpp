#pragma once

#include "stimuli/base/parameters.hpp"

namespace panum {

/// A model in a comparison, with the settings among which the fit may choose.
struct ComparedModel {
  std::string label;
  std::vector<std::string> candidates;
  std::vector<Values> fitted;  // what sets each candidate apart
};

/// Each of `fit` is `name` or `name=a,b,c`, and applies to every model with that parameter.
std::vector<ComparedModel> models_to_compare(const std::vector<std::string>& models,
                                             const std::vector<std::string>& fit);
std::vector<std::string> all_candidates(std::span<const ComparedModel> compared_models);

}  // namespace panum
