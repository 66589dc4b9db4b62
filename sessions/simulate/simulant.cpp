#include "sessions/simulate/simulant.hpp"

#include "models/beast/training.hpp"
#include "sessions/simulate/harness.hpp"
#include "sessions/simulate/oracles.hpp"
#include "stimuli/base/io/files.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

std::string name_in(const std::string& typed) {
  return std::string(trim(std::string_view(typed).substr(0, typed.find(':'))));
}

// A comma within quotes, or with no "=" after it, belongs to the value before.
std::vector<std::string> assignments_in(const std::string& typed) {
  std::vector<std::string> assignments;
  if (typed.find(':') == std::string::npos) return assignments;
  for (const std::string& piece : split(typed.substr(typed.find(':') + 1), ',')) {
    const auto open = [&](char quote) { return std::ranges::count(assignments.back(), quote) % 2 == 1; };
    if (!assignments.empty() && (piece.find('=') == std::string::npos || open('"') || open('\''))) {
      assignments.back() += "," + piece;
    } else {
      assignments.push_back(piece);
    }
  }
  return assignments;
}

std::string cached_beast(const Progress& progress) {
  const Training training;
  const auto cache = user_folder("XDG_CACHE_HOME", ".cache");
  if (!cache) return train_beast(training, progress).to_bytes();
  const auto version = static_cast<Seed>(find_named(model_types(), "beast", "model").version);
  const std::filesystem::path path =
      *cache / fmt::format("beast-{}.weights", hex(hash(training.describe(), version)));
  std::error_code unreadable;
  if (std::filesystem::exists(path, unreadable)) {
    std::string bytes = read_file(path, 100 * megabyte);
    Network::from_bytes(bytes, path.string());
    return bytes;
  }
  std::string bytes = train_beast(training, progress).to_bytes();
  try {
    write_file(path, bytes);  // by renaming, so two processes may both do this
  } catch (const std::runtime_error&) {
    progress("the trained beast could not be cached", 1, 1);
  }
  return bytes;
}

}  // namespace

Seed Simulant::hash() const {
  Values values = parameters.with_defaults();
  if (weights) values["weights"] = hex(weights->hash);
  return derive_seed(panum::hash(name), to_text(values), static_cast<std::uint64_t>(version));
}

std::shared_ptr<const Assets> model_files(const std::filesystem::path& folder, const Progress& progress) {
  return std::make_shared<Assets>([folder, progress](const std::string& name) {
    return name == default_beast_weights ? cached_beast(progress) : read_file(folder / name, 100 * megabyte);
  });
}

Simulant own_simulant(const std::string& name, int version, ModelFactory factory) {
  static const ParameterTable none;
  return {name,
          name,
          std::string(kind::model),
          version,
          Parameters(none),
          nullptr,
          make_harness(std::move(factory))};
}

const ParameterTable& parameters_of(const std::string& typed) {
  const std::string name = name_in(typed);
  std::vector<std::string> known;
  for (const ModelType& type : model_types()) {
    if (known.emplace_back(type.name) == name) return type.parameters;
  }
  for (const OracleType& type : oracle_types()) {
    if (known.emplace_back(type.name) == name) return type.parameters;
  }
  throw InputError(unknown_name("model", name, known));
}

std::string with_parameter(const std::string& typed, const std::string& name, const Value& value) {
  return fmt::format("{}{}{}={}", typed, typed.find(':') == std::string::npos ? ':' : ',', name,
                     to_text(value));
}

void check_model_settings(const Experiment& experiment) {
  for (const auto& entry : experiment.model_defaults) {
    // Read now, so that they are stored with a person's session and can be yoked to it later.
    if (entry.second.contains("weights")) experiment.assets->get(to_text(entry.second.at("weights")));
    at_place(experiment.model_places.at(entry.first),
             [&] { return Parameters(parameters_of(entry.first), entry.second); });
  }
}

Simulant make_simulant(const std::string& typed, const Study& study, const Assets& files) {
  const Experiment& experiment = study.experiment();
  require_utf8(typed, "--model");
  return at_place("model " + typed, [&] {
    Simulant simulant{typed,   name_in(typed), std::string(kind::model), 1, Parameters(parameters_of(typed)),
                      nullptr, nullptr};
    Parameters& parameters = simulant.parameters;
    if (const auto defaults = experiment.model_defaults.find(simulant.name);
        defaults != experiment.model_defaults.end()) {
      parameters = Parameters(parameters.table(), defaults->second);
    }
    const Assets* folder = parameters.has("weights") ? experiment.assets.get() : &files;
    for (const std::string& assignment : assignments_in(typed)) {
      const std::size_t equals = assignment.find('=');
      if (equals == std::string::npos) refuse("write key=value, not \"{}\"", assignment);
      const Parameter& parameter =
          find_named(parameters.table(), trim(assignment.substr(0, equals)), "parameter");
      parameters.set(parameter.name, parameter.parsed(trim(assignment.substr(equals + 1))));
      if (parameter.name == "weights") folder = &files;
    }
    parameters.require_complete();
    if (const auto oracle = std::ranges::find(oracle_types(), simulant.name, &OracleType::name);
        oracle != oracle_types().end()) {
      simulant.kind = kind::oracle;
      simulant.observer = oracle->make(parameters, study);
      return simulant;
    }
    if (simulant.name == "beast" && !parameters.has("weights")) {
      parameters.set("weights", std::string(default_beast_weights));
    }
    if (parameters.has("weights")) simulant.weights = folder->get(parameters.text("weights"));
    const ModelType& type = find_named(model_types(), simulant.name, "model");
    simulant.version = type.version;
    simulant.observer = make_harness(
        type.prepare(parameters, simulant.weights ? std::string_view(simulant.weights->bytes) : ""));
    return simulant;
  });
}

std::vector<Simulant> make_simulants(const std::vector<std::string>& typed, const Study& study,
                                     const Assets& files) {
  check_model_settings(study.experiment());
  std::vector<Simulant> models;
  models.reserve(typed.size());
  for (const std::string& model : typed) models.push_back(make_simulant(model, study, files));
  return models;
}

}  // namespace panum
