#include "sessions/report/plots.hpp"

#include <set>

#include "stimuli/base/statistics.hpp"
#include "stimuli/base/text.hpp"

namespace panum {

std::string in_words(const std::string& name) {
  // Longer endings come before those that they end in.
  static const std::vector<std::pair<std::string, std::string>> units{
      {"_deg_per_s", "deg/s"}, {"_per_deg2", "per deg²"},
      {"_per_deg", "per deg"}, {"_per_s", "per s"},
      {"_half_deg", "deg"},    {"_arcmin", "arcmin"},
      {"_arcsec", "arcsec"},   {"_deg", "deg"},
      {"_cpd", "c/deg"},       {"_cm", "cm"},
      {"_mm", "mm"},           {"_m", "m"},
      {"_ms", "ms"},           {"_s", "s"},
      {"_hz", "Hz"},           {"_db", "dB"},
      {"_px", "pixels"},       {"_pct", "%"},
      {"_percent", "%"},       {"_diopters", "D"},
      {"_dioptres", "D"}};
  const auto spaced = [](const std::string& words) {
    return words == "rt" ? "reaction time" : replace_all(words, "_", " ");
  };
  if (name.find(' ') != std::string::npos) return name;
  for (const auto& [ending, unit] : units) {
    if (lower_case(name).ends_with(ending)) {
      return fmt::format("{} ({})", spaced(name.substr(0, name.size() - ending.size())), unit);
    }
  }
  return spaced(name);
}

std::string in_words(const Values& factors) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : factors) {
    const std::string words = in_words(name);
    const std::size_t unit = words.ends_with(')') ? words.rfind(" (") : std::string::npos;
    const std::string number = std::holds_alternative<double>(value)
                                   ? fmt::format("{:.4g}", std::get<double>(value))
                                   : to_text(value);
    parts.push_back(fmt::format("{} {}", words.substr(0, unit), number));
    if (unit != std::string::npos) parts.back() += " " + words.substr(unit + 2, words.size() - unit - 3);
  }
  return join(parts, ", ");
}

std::string x_words(const AnalysisPlan& plan) {
  return plan.x_words.empty() ? in_words(plan.x) : plan.x_words;
}
std::string y_words(const AnalysisPlan& plan) {
  return plan.y_words.empty() ? in_words(plan.y_label()) : plan.y_words;
}

std::vector<Panel> curve_panels(std::span<const NamedCurves> observers, const AnalysisPlan& plan) {
  std::map<std::string, std::set<Value>> levels_by_panel;
  for (const NamedCurves& observer : observers) {
    for (const auto& [title, points] : observer.curves) {
      for (const auto& entry : points) levels_by_panel[title].insert(entry.first);
    }
  }
  std::vector<Panel> panels;
  for (const auto& [title, levels] : levels_by_panel) {
    Panel& panel = panels.emplace_back(Panel{title, x_words(plan), y_words(plan)});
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
    for (const NamedCurves& observer : observers) {
      const auto points = observer.curves.find(title);
      if (points == observer.curves.end()) continue;
      const bool is_line = observer.is_model && numeric && points->second.size() > 1;
      Series series{
          .name = observer.name, .style = is_line ? Series::line : Series::points, .colour = observer.colour};
      for (const auto& [x, point] : points->second) {
        series.data.push_back(
            {place_of.at(x), point.y.value, observer.is_model ? std::nullopt : point.y.known_interval()});
      }
      panel.series.push_back(std::move(series));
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
