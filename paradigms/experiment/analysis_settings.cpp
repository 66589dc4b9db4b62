#include "paradigms/experiment/analysis_settings.hpp"

#include <algorithm>

#include "stimuli/base/io/table.hpp"
#include "stimuli/base/text.hpp"

namespace panum {

const ParameterTable& analysis_parameters() {
  using P = Parameter;
  static const ParameterTable table{
      P::text("x", P::unset,
              "the horizontal axis; by default the varied level, or the first factor with several levels"),
      P::flag("log_x", false,
              "plots and fits x on a logarithmic scale; on by itself for a log or db staircase"),
      P::text("y", P::unset, "a measure to plot in place of the response"),
      P::text("option", P::unset, "plots the proportion of this response in place of the proportion correct"),
      P::choice("sigmoid", "norm", {"norm", "logistic", "weibull"}, "of the psychometric function"),
      P::text(
          "guess", P::unset,
          "the proportion correct by chance: a number up to 0.5, free to fit it, or unknown; by default one "
          "over the number of options"),
      P::text("offset", P::unset,
              "nonius task: the factor that holds the lines' offset in arcmin; found from the layer if it "
              "can be"),
      P::text("step", P::unset,
              "nonius task: the factor that holds the disparity step in arcmin; found likewise"),
      P::text("distance", P::unset,
              "distance tasks: the factor that holds the (first) distance in cm; found likewise"),
      P::text("second_distance", P::unset, "farther task: the factor that holds the second distance in cm"),
      P::number("reference", P::unset, -1e9, 1e9, "vergence gain is also given relative to this value of x"),
  };
  return table;
}

std::optional<double> guess_rate_in(const std::string& text) {
  if (text == "free" || text == "unknown") return std::nullopt;
  const std::optional<double> rate = parse_number(text);
  if (!rate || *rate < 0 || *rate > 0.5) {
    refuse("guess must be a number from 0 to 0.5, or free, not \"{}\"", text);
  }
  return rate;
}

std::string column_named(const toml::node& node, const std::vector<std::string>& columns) {
  const std::string name = to_text(value_of(node, "a name"));
  const auto found = std::ranges::find(columns, column_key(name), column_key);
  if (found == columns.end()) refuse_at(node, "{}", unknown_name("name", name, columns));
  return *found;
}

void read_analysis_settings(const toml::table& table, const AnalysisNames& names,
                            AnalysisSettings& settings) {
  using P = Parameter;
  for (const TomlEntry& entry : entries_of(table)) {
    const Parameter* parameter = parameter_for(entry, analysis_parameters(), {"by", "models"});
    if (parameter == nullptr) continue;
    const std::string& key = entry.first;
    const toml::node& node = *entry.second;
    Value& value = settings.given[key] = value_of(node, *parameter);
    if (key == "x" || std::ranges::count(quantity_keys, key) > 0) value = column_named(node, names.columns);
    if (key == "option") value = value_of(node, P::choice("option", P::required, names.options, ""));
    if (key == "guess") at_place(place_of(node), [&] { return guess_rate_in(to_text(value)); });
    if (key == "y" && std::ranges::count(names.measures, to_text(value)) == 0) {
      refuse_at(node, "{}", unknown_name("measure", to_text(value), names.measures));
    }
  }
  if (table.contains("by")) {
    settings.by.emplace();
    for (const toml::node* item : items_of(table.get("by")))
      settings.by->push_back(column_named(*item, names.columns));
  }
  if (table.contains("models"))
    settings.models = texts_of(table.get("models"), P::text("models", P::required, ""));
}

}  // namespace panum
