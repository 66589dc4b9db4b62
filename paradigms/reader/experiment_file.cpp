// Reads the top level, and what is done with the results: measures, the analysis and model settings.
#include "paradigms/reader/reading.hpp"
#include "stimuli/base/io/table.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

using P = Parameter;

// The factor that a layer's parameter is set to, if it is set to one and nothing more.
std::optional<std::string> factor_behind(const Experiment& experiment, std::string_view layer_type,
                                         std::string_view parameter) {
  for (const PhaseTemplate& phase : experiment.phases) {
    for (const LayerTemplate& layer : phase.layers) {
      for (const Formula& formula : layer.formulas) {
        if ((layer_type.empty() || layer.fixed.type->name == layer_type) && formula.name == parameter &&
            std::ranges::count(experiment.columns, formula.expression.formula()) > 0) {
          return formula.expression.formula();
        }
      }
    }
  }
  return std::nullopt;
}

}  // namespace

const ParameterTable& experiment_parameters() {
  static const ParameterTable table{
      P::text("title", P::unset, "for reports"),
      P::whole("seed", 1.0, 0, 9e15, "fixes the stimuli; the participant sets their order"),
      P::choice("track_draws", "own", {"own", "shared"},
                "whether each session's adaptive tracks have their own patterns and run of right answers"),
      P::file("font", P::unset,
              "a TrueType or OpenType file for instructions and text; by default DejaVu Sans"),
      P::number("background", 0.5, 0, 1, "linear light, from black to the display's white"),
      P::whole("repeats", 1.0, 1, max_trials, "blocks, each with every condition once"),
      P::whole("passes", 1.0, 1, 10, "2 shows the very same trials again in a new order (a double pass)"),
      P::text("conditions", P::unset, "a CSV, TSV or xlsx table whose rows are crossed with the factors"),
      P::choice("block_order", "shuffled", {"shuffled", "latin", "fixed"},
                "of the groups that block_by makes; latin is a balanced Latin square"),
      P::whole("rest_every", 0.0, 0, max_trials, "trials between rests; 0 for none"),
      P::choice("feedback", "none", {"none", "practice", "all"},
                "which trials are followed by \"Correct\" or \"Wrong\""),
  };
  return table;
}

const ParameterTable& phase_parameters() {
  static const ParameterTable table{
      P::text("name", P::unset, "for measures, the task and the frame log"),
      P::number("duration_ms", P::unset, 0, 3.6e6, "rounded to whole frames; 0 skips the phase"),
      P::text("until_key", P::unset, "waits for this key, in place of a duration"),
  };
  return table;
}

const ParameterTable& analysis_parameters() {
  static const ParameterTable table{
      P::text("x", P::unset,
              "the horizontal axis; by default the varied level, or the first factor with several levels"),
      P::flag("log_x", false,
              "plots and fits x on a logarithmic scale; on by itself for a log or db staircase"),
      P::text("y", P::unset, "a measure to plot in place of the response"),
      P::text("option", P::unset, "plots the share of this response in place of the share correct"),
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

void ExperimentReader::read_measures() {
  const toml::node* measures = root_.get("measures");
  if (measures == nullptr) return;
  const std::vector<std::string> columns = experiment_.columns;
  for (const auto& [name, node] : entries_of(table_of(*measures, "measures"))) {
    const toml::table& table = table_of(*node, name);
    Measure measure{name, read_parameters(table, measure_parameters(), {"window_ms"})};
    for (const char* key : {"per", "of"}) {
      if (table.contains(key)) measure.settings.set(key, column_named(*table.get(key)));
    }
    const auto first_timed = std::ranges::find_if(
        experiment_.phases, [](const PhaseTemplate& phase) { return !phase.fixed.has("until_key"); });
    measure.phase =
        table.contains("phase")
            ? phase_named(*table.get("phase"))
            : static_cast<std::size_t>(first_timed - experiment_.phases.begin()) % experiment_.phases.size();
    if (measure.type() == "previous") required_key(table, "of", "of = \"distance_cm\"");
    if (measure.needs_gaze()) {
      const toml::node& window = required_key(table, "window_ms", "window_ms = [400, 480]");
      const auto edges =
          numbers_of(window, P::number("window_ms", P::required, 0, 3.6e6, "its start and end"), 2);
      if (edges[0] >= edges[1]) refuse_at(window, "window_ms must end after it starts");
      measure.from_ms = edges[0];
      measure.to_ms = edges[1];
    }
    experiment_.measures.push_back(std::move(measure));
  }
  for (const Measure& measure : experiment_.measures) add_column(measure.name, place_of(*measures));
  experiment_.columns = columns;
}

void ExperimentReader::read_analysis() {
  Analysis& analysis = experiment_.analysis;
  if (const toml::node* node = root_.get("analysis")) {
    const toml::table& table = table_of(*node, "analysis");
    analysis.settings = read_parameters(table, analysis_parameters(), {"by", "models"});
    for (const char* key : {"x", "offset", "step", "distance", "second_distance"}) {
      if (table.contains(key)) analysis.settings.set(key, column_named(*table.get(key)));
    }
    if (table.contains("y")) {
      at_place(place_of(*table.get("y")),
               [&] { find_named(experiment_.measures, analysis.settings.text("y"), "measure"); });
    }
    if (const toml::node* option = table.get("option")) {
      analysis.settings.set(
          "option",
          value_of(*option, P::choice("option", P::required, names_of(experiment_.task.fixed.keys), "")));
    }
    if (const toml::node* guess = table.get("guess")) {
      at_place(place_of(*guess), [&] { return guess_rate_in(analysis.settings.text("guess")); });
    }
    if (table.contains("by")) analysis.by = columns_named(table.get("by"));
    analysis.models = texts_of(table.get("models"), P::text("models", P::required, ""));
  }
  if (const auto& track = experiment_.track;
      track && track->steps_in_ratios() && !root_["analysis"]["log_x"]) {
    analysis.settings.set(
        "log_x", !analysis.settings.has("x") || track->levels().contains(analysis.settings.text("x")));
  }
  for (const auto& [key, layer_type, parameter] : {std::tuple("offset", "nonius", "offset_arcmin"),
                                                   {"step", "", "disparity_arcmin"},
                                                   {"distance", "disc", "distance_cm"}}) {
    const auto factor = factor_behind(experiment_, layer_type, parameter);
    if (factor && !analysis.settings.has(key)) analysis.settings.set(key, *factor);
  }
}

void ExperimentReader::read_models() {
  const toml::node* models = root_.get("models");
  if (models == nullptr) return;
  for (const auto& [model, node] : entries_of(table_of(*models, "models"))) {
    experiment_.model_places[model] = place_of(*node);
    Values& defaults = experiment_.model_defaults[model];
    for (const auto& [name, value] : entries_of(table_of(*node, model))) {
      defaults[name] = value_of(*value, name);
    }
  }
}

Experiment parse_experiment(const Asset& file, const std::vector<std::string>& overrides,
                            std::shared_ptr<const Assets> assets) {
  toml::table root = parse_toml(file.bytes, file.name);
  for (const std::string& assignment : overrides) apply_override(root, assignment);
  Experiment experiment;
  experiment.name = file.name;
  experiment.assets = std::move(assets);
  experiment.settings =
      read_parameters(root, experiment_parameters(),
                      {"instructions", "checks", "block_by", "factors", "draws", "procedure", "practice",
                       "catch", "phase", "task", "measures", "analysis", "models"});
  experiment.instructions = texts_of(root.get("instructions"), P::text("instructions", P::required, ""));
  const std::vector<std::string> all_checks{"sides", "both-eyes", "alignment", "stereo"};
  experiment.checks = root.contains("checks")
                          ? texts_of(root.get("checks"), P::choice("check", P::required, all_checks, ""))
                          : all_checks;

  if (const toml::node* font = root.get("font")) {
    at_place(place_of(*font), [&] { return experiment.assets->get(experiment.font()); });
  }

  ExperimentReader reader(root, experiment);
  reader.read_conditions();
  reader.read_procedure();
  reader.read_draws();
  reader.read_extras();
  reader.read_task();
  reader.read_phases();
  reader.read_table_rows();
  reader.read_measures();
  reader.read_analysis();
  reader.read_models();

  if (experiment.main_trials() > max_trials) {
    refuse("{} has {} trials and the limit is {}; lower repeats or use fewer conditions", file.name,
           experiment.main_trials(), max_trials);
  }
  if (experiment.track && experiment.conditions() > 1000) {
    refuse("{} has over 1000 adaptive tracks, which is the limit", file.name);
  }
  return experiment;
}

}  // namespace panum
