#pragma once

#include "models/api/registry.hpp"

namespace panum {

/// A model in a comparison, with the settings among which the fit may choose.
struct ComparedModel {
  struct Candidate {
    ModelRequest request;
    /// What sets it apart.
    Values fitted;
  };

  ModelSpec spec;
  std::vector<Candidate> candidates;
};

/// Each of `fit` is `name` or `name=a,b,c`, and applies to every model with that parameter. `specs` are the
/// requests, resolved.
std::vector<ComparedModel> models_to_compare(const std::vector<ModelRequest>& requests,
                                             const std::vector<ModelSpec>& specs,
                                             const std::vector<std::string>& fit);
std::vector<ModelRequest> all_candidates(std::span<const ComparedModel> models);

}  // namespace panum
