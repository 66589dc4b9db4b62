#pragma once

#include "models/api/model.hpp"
#include "sessions/core/observer.hpp"
#include "sessions/core/study.hpp"
#include "stimuli/base/progress.hpp"

namespace panum {

/// A model or an oracle, ready to take one study's trials.
struct Simulant {
  std::string label;  // as typed
  std::string name, kind;
  int version = 1;
  Parameters parameters;
  AssetPointer weights;
  std::shared_ptr<Observer> observer;

  /// Of all that its replies depend on.
  [[nodiscard]] Seed hash() const;
};

/// What a missing `weights` asks for from the Assets.
inline constexpr std::string_view default_beast_weights = "(the default beast)";
/// Files from `folder`, and the default beast, which is trained on first use and cached.
std::shared_ptr<const Assets> model_files(const std::filesystem::path& folder = {},
                                          const Progress& progress = no_progress);

/// `name`, or `name:key=value,key=value`. What is typed wins over the experiment's settings for that model.
Simulant make_simulant(const std::string& typed, const Study& study, const Assets& files);
/// Also checks the experiment's settings for the models that are not named.
std::vector<Simulant> make_simulants(const std::vector<std::string>& typed, const Study& study,
                                     const Assets& files);

/// A model that is linked into a lab's own program.
Simulant own_simulant(const std::string& name, int version, ModelFactory factory);

/// The parameters of the model or oracle that `typed` names.
const ParameterTable& parameters_of(const std::string& typed);
/// `typed` with one more parameter, which wins over any earlier value.
std::string with_parameter(const std::string& typed, const std::string& name, const Value& value);
/// Refuses settings in the experiment that no model has.
void check_model_settings(const Experiment& experiment);

}  // namespace panum
