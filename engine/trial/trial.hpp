// A trial is data. A person and a model are two observers of it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/trial/task.hpp"
#include "stimuli/scene/layer.hpp"

namespace panum {

struct Phase {
  std::string name;
  /// With neither a duration nor a key, the phase lasts until the response.
  std::optional<double> duration_ms;
  std::string until_key;
  std::vector<Layer> layers;  // the first is at the back
  /// How much late frames may lengthen it. Without this, `allowance_ms` has a rule.
  std::optional<double> allowed_late_ms;

  [[nodiscard]] bool uses(std::string_view variable) const;
  [[nodiscard]] bool waits_for_response() const { return !duration_ms && until_key.empty(); }
  /// For a model, which presses no key to go on, and which meets a setting only when it adjusts it.
  [[nodiscard]] bool takes_time() const {
    return duration_ms ? *duration_ms > 0 : waits_for_response() && !uses(setting_name);
  }
};

/// What applies to all that one eye is shown.
struct EyeSettings {
  /// In place of the presentation's grey.
  std::optional<Rgb> background;
  /// Scales all its light, as a neutral-density filter does.
  double gain = 1;
  /// Whatever moves is drawn as it was this much earlier.
  double delay_ms = 0;

  bool operator==(const EyeSettings&) const = default;
};

struct Presentation {
  double background = 0.5;
  Seed seed = 0;
  std::vector<Phase> phases;
  PerEye<EyeSettings> eyes;

  /// Before the eye's gain.
  [[nodiscard]] Rgb background_of(Eye eye) const { return eyes[eye].background.value_or(Rgb(background)); }
  [[nodiscard]] bool has_colour() const;
};

/// What no observer is told.
struct AnswerKey {
  Values factors;
  std::optional<std::string> answer;
};

struct Trial {
  Presentation shown;
  Task task;
  AnswerKey answer_key;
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
/// Whether they are one trial, as two releases of Panum would draw it.
bool differ_only_in_versions(const TrialRecord& one, const TrialRecord& other);
/// Refuses a trial with a version of a layer that this Panum does not know.
Trial trial_of(const TrialRecord& record);

}  // namespace panum
