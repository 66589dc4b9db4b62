#pragma once

#include <array>
#include <vector>

#include "stimuli/base/table.hpp"
#include "stimuli/base/units.hpp"

namespace panum {

/// Red, green and blue: which of them an eye's image is shown in.
using Guns = std::array<bool, 3>;

/// One eye's luminance against drive level (0 to 1), from photometer readings in any unit.
class Calibration {
 public:
  struct Reading {
    double level, luminance;
  };

  /// The first column is the level, unless one is named so. The rest are repeated readings, or `left` and
  /// `right`, or `red`, `green` and `blue`.
  Calibration(const Table& table, Eye eye, Guns guns);

  [[nodiscard]] double luminance(double level) const;
  [[nodiscard]] double level(double luminance) const;
  [[nodiscard]] double black() const { return black_; }
  [[nodiscard]] double white() const { return white_; }
  /// Of the best power law. The curve itself follows the readings.
  [[nodiscard]] double gamma() const { return gamma_; }
  /// RMS error in predicting each level from its neighbours, as a share of the range.
  [[nodiscard]] double residual() const { return residual_; }
  [[nodiscard]] const std::vector<Reading>& readings() const { return readings_; }
  [[nodiscard]] std::size_t outliers() const { return outliers_; }

 private:
  std::vector<Reading> readings_;
  double black_ = 0, white_ = 0, gamma_ = 0, residual_ = 0;
  std::size_t outliers_ = 0;
  // Luminance against level^gamma is nearly straight, so few readings interpolate well.
  std::vector<double> powers_, luminances_;
};

}  // namespace panum
