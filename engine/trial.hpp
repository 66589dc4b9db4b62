// A trial is data. A person and a model are two observers of it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "stimuli/base/expression.hpp"
#include "stimuli/base/task.hpp"
#include "stimuli/layer.hpp"

namespace panum {

/// The names that a layer's expressions may use to change while the trial is on the screen.
inline constexpr std::string_view time_name = "t";  // seconds since the phase began
inline constexpr std::string_view setting_name = "setting";

struct Layer {
  explicit Layer(const LayerType& layer_type) : type(&layer_type), values(layer_type.parameters) {}

  static Layer named(std::string_view type, const Values& values = {});

  const LayerType* type;
  Parameters values;
  /// Parameters that depend on `t` or `setting`, and the trial's own values that they also use.
  std::map<std::string, Expression> live;
  Values constants;

  [[nodiscard]] bool uses(std::string_view name) const;
  /// The files that it names, by parameter.
  [[nodiscard]] std::map<std::string, std::string> files() const;
  [[nodiscard]] Parameters at(double time_s, double setting) const;
};

struct Phase {
  std::string name;
  /// With neither a duration nor a key, the phase lasts until the response.
  std::optional<double> duration_ms;
  std::string until_key;
  std::vector<Layer> layers;  // the first is at the back

  [[nodiscard]] bool uses(std::string_view variable) const;
};

struct Presentation {
  double background = 0.5;
  Seed seed = 0;
  std::vector<Phase> phases;
};

/// What no observer is told.
struct Key {
  Values factors;
  std::optional<std::string> answer;
};

struct Trial {
  Presentation shown;
  Task task;
  Key key;
};

/// A trial as it is stored.
struct TrialRecord {
  std::string id;
  std::string spec;     // JSON: the presentation with each generator's version, and the task
  std::string factors;  // JSON
  std::optional<std::string> answer;
};

/// The id hashes all the rest, and the content of any file that a layer names.
TrialRecord record_of(const Trial& trial, const Assets& assets);
/// Refuses a trial whose generators have changed since it was stored.
Trial trial_of(const TrialRecord& record);

}  // namespace panum
