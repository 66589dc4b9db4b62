// Reads the top level, and what is done with the results: measures, the analysis and model settings.
#include "paradigms/reader/experiment_file.hpp"

#include <glm/geometric.hpp>

#include "paradigms/reader/reading.hpp"
#include "stimuli/base/io/table.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

using P = Parameter;

}  // namespace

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
  const toml::node* node = root_.get("analysis");
  if (node == nullptr) return;
  AnalysisNames names{.columns = experiment_.columns, .options = experiment_.task.fixed.options()};
  for (const Measure& measure : experiment_.measures) names.measures.push_back(measure.name);
  read_analysis_settings(table_of(*node, "analysis"), names, experiment_.analysis);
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
  experiment.settings = read_parameters(
      root, experiment_parameters(),
      {"instructions", "checks", "block_by", "factors", "draws", "procedure", "practice", "catch", "phase",
       "task", "measures", "analysis", "models", "layers", "left", "right"});
  if (const auto rgb = experiment.settings.three("background")) {
    // For choosing the shade of letters, and for painting textures before they are tinted.
    experiment.settings.set("background",
                            std::min(1.0, glm::dot(as_vector(*rgb), Primaries::srgb().luminance_shares())));
  }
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
  reader.read_eyes();
  reader.read_phases();
  reader.read_table_rows();
  reader.make_procedure();
  reader.read_measures();
  reader.read_analysis();
  reader.read_models();

  if (experiment.main_trials() > max_trials) {
    refuse("{} has {} trials and the limit is {}; lower repeats or use fewer conditions", file.name,
           experiment.main_trials(), max_trials);
  }
  return experiment;
}

}  // namespace panum
