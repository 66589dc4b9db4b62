// A trial to and from its stored form.
#include "engine/tasks/task_types.hpp"
#include "engine/trial/trial.hpp"
#include "stimuli/base/json.hpp"
#include "stimuli/base/text.hpp"
#include "stimuli/layers/layer_types.hpp"

namespace panum {
namespace {

Json spec_of(const Layer& layer, const Assets& assets) {
  Json spec = Json::object();
  spec["type"] = layer.type->name;
  spec["version"] = layer.earliest_version(assets);
  spec["values"] = json_of(layer.values.given());
  for (const auto& [name, expression] : layer.live) spec["live"][name] = expression.formula();
  if (!layer.constants.empty()) spec["constants"] = json_of(layer.constants);
  for (const auto& [name, file] : layer.files()) spec["hashes"][name] = hex(assets.get(file)->hash);
  return spec;
}

Layer layer_of(const Json& spec) {
  Layer layer = make_layer(spec.at("type").get<std::string>());
  layer.version = spec.at("version").get<int>();
  const int oldest = layer.type->version - (layer.type->revision ? 1 : 0);
  if (layer.version < oldest || layer.version > layer.type->version) {
    refuse(
        "it was drawn by version {} of the {} layer, and this Panum has version {}, which draws other pixels",
        spec.at("version").dump(), layer.type->name, layer.type->version);
  }
  layer.values = Parameters(layer.type->parameters, values_of(spec.at("values")));
  for (const auto& [name, formula] : values_of(spec.value("live", Json::object()))) {
    layer.live.emplace(name, to_text(formula));
  }
  layer.constants = values_of(spec.value("constants", Json::object()));
  return layer;
}

}  // namespace

TrialRecord record_of(const Trial& trial, const Assets& assets) {
  Json spec = Json::object();
  spec["background"] = trial.shown.background;
  for (const Eye eye : both_eyes) {
    const EyeSettings& settings = trial.shown.eyes[eye];
    if (settings == EyeSettings()) continue;
    Json& entry = spec[eye_name(eye)] = {{"gain", settings.gain}, {"delay_ms", settings.delay_ms}};
    if (const auto& rgb = settings.background) entry["background"] = {rgb->r, rgb->g, rgb->b};
  }
  spec["seed"] = hex(trial.shown.seed);
  for (const Phase& phase : trial.shown.phases) {
    Json& entry = spec["phases"].emplace_back(Json::object());
    entry["name"] = phase.name;
    if (phase.duration_ms) entry["duration_ms"] = *phase.duration_ms;
    if (phase.allowed_late_ms) entry["allowed_late_ms"] = *phase.allowed_late_ms;
    if (!phase.until_key.empty()) entry["until_key"] = phase.until_key;
    for (const Layer& layer : phase.layers) entry["layers"].push_back(spec_of(layer, assets));
  }
  Json& task = spec["task"];
  task["type"] = trial.task.type->name;
  if (!trial.task.settings.given().empty()) task["values"] = json_of(trial.task.settings.given());
  if (!trial.task.keys.empty()) task["keys"] = trial.task.keys;

  // A table's header may come in any letter case.
  Values folded;
  for (const auto& [name, value] : trial.answer_key.factors) folded.emplace(lower_case(name), value);
  TrialRecord record{"", spec.dump(), json_of(trial.answer_key.factors).dump(), trial.answer_key.answer};
  const Seed key_hash = hash(trial.answer_key.answer.value_or(""), hash(to_text(folded)));
  // The letter keeps a spreadsheet from reading it as a number.
  record.id = "t" + hex(hash(record.spec, key_hash));
  return record;
}

bool differ_only_in_versions(const TrialRecord& one, const TrialRecord& other) {
  const auto is_version = [](const Json& change) {
    return change.at("path").get<std::string>().ends_with("/version");
  };
  const Json changes = Json::diff(Json::parse(one.spec), Json::parse(other.spec));
  return one.factors == other.factors && one.answer == other.answer &&
         std::all_of(changes.begin(), changes.end(), is_version);
}

Trial trial_of(const TrialRecord& record) {
  return at_place("trial " + record.id + " cannot be replayed", [&] {
    const Json spec = Json::parse(record.spec);
    const Json& task = spec.at("task");
    Trial trial{{spec.at("background").get<double>(), parse_hex(spec.at("seed").get<std::string>()), {}},
                Task(find_named(task_types(), task.at("type").get<std::string>(), "task type")),
                {values_of(Json::parse(record.factors)), record.answer}};
    trial.task.settings =
        Parameters(trial.task.type->parameters, values_of(task.value("values", Json::object())));
    trial.task.keys = task.value("keys", trial.task.keys);
    for (const Eye eye : both_eyes) {
      if (!spec.contains(eye_name(eye))) continue;
      const Json& entry = spec.at(eye_name(eye));
      EyeSettings& settings = trial.shown.eyes[eye];
      settings = {.gain = entry.at("gain").get<double>(), .delay_ms = entry.at("delay_ms").get<double>()};
      if (entry.contains("background")) {
        settings.background = as_vector(entry.at("background").get<std::array<double, 3>>());
      }
    }
    for (const Json& entry : spec.at("phases")) {
      Phase& phase = trial.shown.phases.emplace_back();
      phase.name = entry.at("name").get<std::string>();
      if (entry.contains("duration_ms")) phase.duration_ms = entry.at("duration_ms").get<double>();
      if (entry.contains("allowed_late_ms")) {
        phase.allowed_late_ms = entry.at("allowed_late_ms").get<double>();
      }
      phase.until_key = entry.value("until_key", "");
      if (!entry.contains("layers")) continue;
      for (const Json& layer : entry.at("layers")) phase.layers.push_back(layer_of(layer));
    }
    return trial;
  });
}

}  // namespace panum
