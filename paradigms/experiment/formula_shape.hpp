// What an expression compares and tests, read from its text.
#pragma once

#include <optional>
#include <set>

#include "paradigms/experiment/experiment.hpp"

namespace panum {

struct FormulaShape {
  /// Refuses what is legal and never meant: `a < x < b`, `x == 1 || 2`, and functions that Panum does not
  /// have.
  explicit FormulaShape(const std::string& formula);

  /// `name == other` or `name != other`, either way round. The other side is a literal or a second name.
  struct Equality {
    std::string name;
    std::optional<Value> literal;
    std::string other_name;
  };
  std::vector<Equality> equalities;
  /// Names that stand alone as a test, as in `name ? a : b`.
  std::vector<std::string> tested_names;
  /// The texts and names that are no side of an equality, and so could become the result.
  std::vector<std::string> passed_texts, passed_names;

  struct Comparison {
    std::string left, sign, right;
  };
  std::vector<Comparison> comparisons;
};

struct PlacedShape {
  std::string place;
  FormulaShape shape;
};

/// Of all its expressions.
std::vector<PlacedShape> shapes_of(const Experiment& experiment);

/// The names whose value a formula may give unchanged, as `a` and `b` in `x > 0 ? a : b`.
std::set<std::string> names_given_by(const std::string& formula);

}  // namespace panum
