#pragma once

#include "models/api/registry.hpp"

namespace panum {

/// A number that a fit may choose. Its place runs from 0 to 1 over its range, in logarithms if that is all
/// above 0.
struct FreeParameter {
  std::string name;
  Range range;
  double start = 0;
  /// What the model allows, which may be more than is searched.
  Range allowed = range;

  [[nodiscard]] double place_of(double value) const;
  [[nodiscard]] double value_at(double place) const;
  /// If the place is at an end of the range that could be further out, moves that out and returns true.
  bool widen_beyond(double place);
  /// A weak pull towards the start, which settles whatever the data leave open. Its SD is half the range.
  static constexpr double prior_sd = 0.5;
  [[nodiscard]] double log_prior(double place) const {
    return -square((place - place_of(start)) / prior_sd) / 2;
  }
};

/// Over its `fit_range`, or else its whole range, as far as that is within reason of `start`.
FreeParameter free_parameter(const Parameter& parameter, std::optional<double> start);

}  // namespace panum
