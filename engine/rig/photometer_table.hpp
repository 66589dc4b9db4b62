// Which of a photometer table's columns and rows hold one eye's readings.
#pragma once

#include <array>
#include <map>

#include "stimuli/base/io/table.hpp"
#include "stimuli/base/units.hpp"

namespace panum {

/// Red, green and blue: which of them an eye's image is shown in.
using Guns = std::array<bool, 3>;

struct PhotometerReadings {
  /// In the table's own units.
  std::map<double, std::vector<double>> by_level;
  /// Such as "red + green against input".
  std::string columns;
};

/// Goes by the columns' names. Whatever is then taken as repeats of one reading must agree, or is refused.
PhotometerReadings find_readings(const Table& table, Eye eye, Guns guns);

}  // namespace panum
