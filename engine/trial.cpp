#include "engine/trial.hpp"

#include <algorithm>

#include "stimuli/base/json.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

Json spec_of(const Layer& layer, const Assets& assets) {
  Json spec = Json::object();
  spec["type"] = layer.type->name;
  spec["version"] = layer.type->version;
  spec["values"] = json_of(layer.values.given());
  for (const auto& [name, expression] : layer.live) spec["live"][name] = expression.formula();
  if (!layer.constants.empty()) spec["constants"] = json_of(layer.constants);
  for (const auto& [name, file] : layer.files()) spec["hashes"][name] = hex(assets.get(file)->hash);
  return spec;
}

Layer layer_of(const Json& spec) {
  Layer layer = Layer::named(spec.at("type").get<std::string>());
  if (spec.at("version") != layer.type->version) {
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

Layer Layer::named(std::string_view type, const Values& values) {
  Layer layer(find_named(layer_types(), type, "layer type"));
  layer.values = Parameters(layer.type->parameters, values);
  return layer;
}

bool Layer::uses(std::string_view name) const {
  return std::ranges::any_of(
      live, [&](const auto& entry) { return std::ranges::count(entry.second.names(), name) > 0; });
}

std::map<std::string, std::string> Layer::files() const {
  std::map<std::string, std::string> named;
  for (const auto& [name, value] : values.given()) {
    if (name.ends_with("file")) named[name] = to_text(value);
  }
  return named;
}

Parameters Layer::at(double time_s, double setting) const {
  Parameters now = values;
  if (live.empty()) return now;
  Values scope = constants;
  scope.emplace(time_name, time_s);
  scope.emplace(setting_name, setting);
  for (const auto& [name, expression] : live) now.set(name, expression.evaluate(scope));
  return now;
}

bool Phase::uses(std::string_view variable) const {
  return std::ranges::any_of(layers, [&](const Layer& layer) { return layer.uses(variable); });
}

TrialRecord record_of(const Trial& trial, const Assets& assets) {
  Json spec = Json::object();
  spec["background"] = trial.shown.background;
  spec["seed"] = hex(trial.shown.seed);
  for (const Phase& phase : trial.shown.phases) {
    Json& entry = spec["phases"].emplace_back(Json::object());
    entry["name"] = phase.name;
    if (phase.duration_ms) entry["duration_ms"] = *phase.duration_ms;
    if (!phase.until_key.empty()) entry["until_key"] = phase.until_key;
    for (const Layer& layer : phase.layers) entry["layers"].push_back(spec_of(layer, assets));
  }
  Json& task = spec["task"];
  task["type"] = trial.task.type->name;
  if (!trial.task.settings.given().empty()) task["values"] = json_of(trial.task.settings.given());
  if (!trial.task.keys.empty()) task["keys"] = trial.task.keys;

  // A table's header may come in any letter case.
  Values folded;
  for (const auto& [name, value] : trial.key.factors) folded.emplace(lower_case(name), value);
  TrialRecord record{"", spec.dump(), json_of(trial.key.factors).dump(), trial.key.answer};
  const Seed key_hash = hash(trial.key.answer.value_or(""), hash(to_text(folded)));
  // The letter keeps a spreadsheet from reading it as a number.
  record.id = "t" + hex(hash(record.spec, key_hash));
  return record;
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
    for (const Json& entry : spec.at("phases")) {
      Phase& phase = trial.shown.phases.emplace_back();
      phase.name = entry.at("name").get<std::string>();
      if (entry.contains("duration_ms")) phase.duration_ms = entry.at("duration_ms").get<double>();
      phase.until_key = entry.value("until_key", "");
      if (!entry.contains("layers")) continue;
      for (const Json& layer : entry.at("layers")) phase.layers.push_back(layer_of(layer));
    }
    return trial;
  });
}

Layer text_on(const std::string& text, double background) {
  // Dim on black, to spare dark-adapted eyes.
  return Layer::named("text", {{"text", text}, {"luminance", background < 0.1 ? background + 0.2 : 0.0}});
}

Presentation message_screen(const std::string& text, double background, const Viewing& viewing) {
  Layer layer = text_on(text, background);
  // Lines of about sixty letters, and smaller if the text is long.
  double size_deg = std::min(viewing.width_px / 38.0, viewing.height_px / 24.0) / viewing.px_per_deg();
  for (int tries = 0; tries < 6; ++tries, size_deg *= 0.85) {
    layer.values.set("size_deg", std::clamp(size_deg, 0.05, 30.0));
    if (viewing.screen().contains(
            layer.type->place({layer.values, viewing, background, 0, {}}).apertures[left_eye].bounds())) {
      return {background, 0, {{"message", std::nullopt, "space", {layer}}}};
    }
  }
  refuse("this text does not fit the screen; split it into pages: \"{}...\"",
         text.substr(0, text.find_first_of(" \n", 40)));
}

}  // namespace panum
