#include "sessions/report/plots.hpp"

#include <set>

#include "stimuli/base/statistics.hpp"

namespace panum {

std::vector<Panel> curve_panels(std::span<const NamedCurves> observers, const AnalysisPlan& plan) {
  std::map<std::string, std::set<Value>> levels_by_panel;
  for (const NamedCurves& observer : observers) {
    for (const auto& [title, points] : observer.curves) {
      for (const auto& entry : points) levels_by_panel[title].insert(entry.first);
    }
  }
  std::vector<Panel> panels;
  for (const auto& [title, levels] : levels_by_panel) {
    Panel& panel = panels.emplace_back(Panel{title, plan.x, plan.y_label()});
    const bool numeric =
        std::ranges::all_of(levels, [](const Value& x) { return std::holds_alternative<double>(x); });
    panel.log_x = plan.log_x && numeric && std::get<double>(*levels.begin()) > 0;
    if (plan.score == AnalysisPlan::Score::proportion) panel.y_range = {0, 1};
    std::map<Value, double> place_of;
    for (const Value& x : levels) {
      const double at = numeric ? std::get<double>(x) : static_cast<double>(place_of.size());
      place_of[x] = at;
      if (!numeric || (panel.log_x && levels.size() < 10)) {
        panel.ticks.emplace_back(numeric ? rounded(at) : to_text(x), at);
      }
    }
    // Observers stand a little apart, so that their intervals do not hide one another.
    const double first = place_of.begin()->second;
    const double last = place_of.rbegin()->second;
    const double span = levels.size() == 1 ? 1 : (panel.log_x ? std::log(last / first) : last - first);
    for (std::size_t i = 0; i < observers.size(); ++i) {
      const auto points = observers[i].curves.find(title);
      if (points == observers[i].curves.end()) continue;
      Series& series = panel.series.emplace_back(Series{
          observers[i].name, numeric ? Series::joined_points : Series::points, observers[i].colour, {}});
      series.nudge = 0.012 * span * (static_cast<double>(i) - static_cast<double>(observers.size() - 1) / 2);
      for (const auto& [x, point] : points->second) series.add(place_of.at(x), point.y);
    }
  }
  return panels;
}

Series mean_trace(std::span<const std::pair<const Trace*, double>> traces, double step_ms) {
  std::map<long, std::vector<double>> by_step;
  for (const auto& [trace, factor] : traces) {
    std::map<long, std::vector<double>> own;
    for (const TracePoint& point : trace->points) {
      own[std::lround(point.time_ms / step_ms)].push_back(factor * point.vergence_arcmin);
    }
    for (const auto& [step, values] : own) by_step[step].push_back(mean(values));
  }
  Series series{"", Series::line, 0, {}};
  for (const auto& [step, values] : by_step) {
    const double centre = mean(values);
    const double reach = 1.96 * standard_deviation(values) / std::sqrt(static_cast<double>(values.size()));
    series.data.push_back(
        {static_cast<double>(step) * step_ms, centre, Range{centre - reach, centre + reach}});
  }
  return series;
}

void add_fit_rows(const std::string& observer, const Fits& fits, TextRows& rows) {
  if (rows.empty()) rows.push_back({"Observer", "Condition", "Parameter", "Value [95% interval]"});
  for (const FittedValue& value : fits.values) {
    rows.push_back({observer, value.condition, value.name, rounded(value.value, value.interval)});
  }
}

}  // namespace panum
