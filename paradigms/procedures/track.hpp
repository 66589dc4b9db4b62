// Adaptive procedures. Each condition has a track of its own.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "paradigms/experiment/procedure.hpp"
#include "stimuli/base/expression.hpp"

namespace panum {

struct TrackResult {
  Values estimates;
  std::size_t trials = 0;
  std::vector<std::string> warnings;
};

class Track {
 public:
  virtual ~Track() = default;
  [[nodiscard]] virtual std::unique_ptr<Track> clone() const = 0;

  /// The varied values for the next trial.
  [[nodiscard]] virtual Values levels() const = 0;
  virtual void record(bool success) = 0;
  [[nodiscard]] virtual bool finished() const = 0;
  [[nodiscard]] virtual TrackResult result() const = 0;

  /// Levels that bound all it could ask for, as far as it has bounds.
  [[nodiscard]] virtual std::vector<Values> levels_to_check() const = 0;
  /// Others that some run of answers would lead to, between those bounds or where it has none.
  [[nodiscard]] virtual std::vector<Values> levels_within_reach() const { return {}; }
  [[nodiscard]] virtual bool steps_in_ratios() const { return false; }
  [[nodiscard]] virtual std::size_t expected_trials() const = 0;
  /// It is dropped after this many showings, answered or not.
  [[nodiscard]] virtual std::size_t most_trials() const = 0;
  /// Its rules, in words.
  [[nodiscard]] virtual std::string describe() const = 0;
};

/// The procedure that gives each condition a copy of this track, and interleaves them.
std::unique_ptr<Procedure> track_for_each(const Track& track, const Conditions& conditions);

const ParameterTable& staircase_parameters();
std::unique_ptr<Track> make_staircase(const std::string& name, const Parameters& settings,
                                      std::vector<double> step_sizes);

struct Grid {
  std::string name;
  std::vector<double> values;
};

/// QUEST+ (Watson 2017) with a uniform prior. `chance_of_success` is in the grids' names, and may call the
/// first stimulus `x`.
std::unique_ptr<Track> make_quest(std::vector<Grid> stimuli, std::vector<Grid> parameters,
                                  const Expression& chance_of_success, std::size_t trials);

struct NamedFunction {
  std::string name, formula;
};
const std::vector<NamedFunction>& quest_functions();

}  // namespace panum
