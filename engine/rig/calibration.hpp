#pragma once

#include <vector>

#include "engine/rig/photometer_table.hpp"

namespace panum {

/// One eye's luminance against drive level (0 to 1), from photometer readings in any unit.
class Calibration {
 public:
  struct Reading {
    double level, luminance;
  };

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
  /// Those that were read, in words.
  [[nodiscard]] const std::string& columns() const { return columns_; }

 private:
  std::string columns_;
  std::vector<Reading> readings_;
  double black_ = 0, white_ = 0, gamma_ = 0, residual_ = 0;
  std::size_t outliers_ = 0;
  // Luminance against level^gamma is nearly straight, so few readings interpolate well.
  std::vector<double> powers_, luminances_;
};

}  // namespace panum
