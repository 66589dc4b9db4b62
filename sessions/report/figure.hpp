#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "sessions/statistics/estimate.hpp"

namespace panum {

struct Series {
  enum Style { joined_points, line, dashed, points, steps, faint };
  struct Point {
    double x, y;
    std::optional<Range> interval;
  };

  std::string name;
  Style style = joined_points;
  /// 0 is black, for people and for references. The rest can be told apart by the colour-blind.
  std::size_t colour = 0;
  std::vector<Point> data;
  /// Moves it along x in the drawing, but not in the data. On a logarithmic axis, in natural logarithms.
  double nudge = 0;

  void add(double x, double y) { data.push_back({x, y, std::nullopt}); }
  void add(double x, const Estimate& y) { data.push_back({x, y.value, y.known_interval()}); }
};

struct Panel {
  std::string title, x_label, y_label;
  std::vector<Series> series;
  bool log_x = false;
  std::optional<Range> y_range;
  /// Labels for x, in place of numbers.
  std::vector<std::pair<std::string, double>> ticks;
  /// A square map of (x, y, value), row by row, in place of series. Blue is negative and red positive.
  std::vector<std::array<double, 3>> map;
  bool log_y = false;
};

struct Figure {
  /// For its files.
  std::string name;
  std::string caption;
  std::size_t columns = 1;
  std::vector<Panel> panels;

  /// These run gnuplot. Whatever the labels hold stays text.
  [[nodiscard]] std::string svg() const;
  [[nodiscard]] std::string pdf() const;
  [[nodiscard]] std::string csv() const;
};

}  // namespace panum
