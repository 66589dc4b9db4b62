// One observer's usable trials as a plain table, and what an experiment wants done with them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sessions/statistics/psychometric.hpp"
#include "stimuli/base/parameters.hpp"

namespace panum {

struct Observation {
  std::size_t seq = 0, block = 0, track = 0;
  std::string trial_id;
  std::optional<std::string> response, answer;
  /// Factors, draws and measures.
  Values values;

  [[nodiscard]] std::optional<double> number(const std::string& name) const {
    const auto found = values.find(name);
    const double* held = found == values.end() ? nullptr : std::get_if<double>(&found->second);
    return held != nullptr ? std::optional(*held) : std::nullopt;
  }
};

using Observations = std::vector<Observation>;

/// One column of numbers, from the trials that have all the values in `where`.
std::vector<double> column_where(const Observations& trials, const std::string& column, const Values& where);

inline constexpr const char* nonius_point_measure = "nonius_point_arcmin";

struct AnalysisPlan {
  /// What is plotted against x.
  enum class Score {
    share,     // correct, or of `option`
    response,  // the mean of a typed or adjusted number
    measure,   // the mean of `measure`
    vergence,  // nonius points, as a share of the step
  };

  std::string task;
  std::vector<std::string> options;
  /// Of a numeric response. Distances are compared as logarithms.
  Range range;
  bool log_response = false;

  Score score = Score::share;
  std::string option, measure;
  /// Names of factors; empty where there is none.
  std::string x, offset, step, distance, second_distance;
  std::vector<std::string> by;
  /// Table columns that change the stimulus, and that the default analysis could not keep apart.
  std::vector<std::string> pooled;
  /// The levels that an adaptive procedure varied.
  std::vector<std::string> varied;
  /// The analysis's `guess` as written, and its number if it is one. Empty for one over the number of
  /// options.
  std::string guess_setting;
  std::optional<double> guess;
  bool log_x = false;
  Sigmoid sigmoid = Sigmoid::norm;
  std::optional<double> reference;
  /// Takes nonius points from a model's eyes. Offsets that were chosen for someone else may not bracket them.
  bool known_nonius_points = false;

  [[nodiscard]] std::string y_label() const;
  /// What one trial adds to the curve, if anything. For nonius points, 1 is "right".
  [[nodiscard]] std::optional<double> y(const Observation& trial) const;
  /// "contrast = 0.2", from the `by` factors.
  [[nodiscard]] std::string panel(const Observation& trial) const;

  bool operator==(const AnalysisPlan& other) const {
    return task == other.task && options == other.options && score == other.score && x == other.x &&
           by == other.by && option == other.option && measure == other.measure &&
           guess_setting == other.guess_setting;
  }
};

}  // namespace panum
