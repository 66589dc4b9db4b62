#include "engine/trial/task.hpp"

#include <algorithm>
#include <cmath>
#include "engine/trial/senses.hpp"
#include "engine/trial/trial.hpp"

namespace panum {

double Scale::adjusted(double setting, int presses) const {
  const double moved = setting * std::pow(factor, presses) + presses * step;
  return std::clamp(std::round(moved * 1e9) / 1e9, min, max);
}

std::optional<Scale> Task::scale() const {
  if (type->scale == nullptr) return std::nullopt;
  return type->scale(settings);
}

double Task::first_setting() const { return is_adjusted() ? type->scale(settings).start : 0; }

std::size_t Task::response_phase(const Presentation& shown) const {
  for (std::size_t phase = 0; settings.has("phase") && phase < shown.phases.size(); ++phase) {
    if (shown.phases[phase].name == settings.text("phase")) return phase;
  }
  return shown.phases.size() - 1;
}

const ParameterTable& window_parameters() {
  using P = Parameter;
  static const ParameterTable table{
      P::text("phase", P::unset, "the phase whose onset opens the response window; by default the last"),
      P::number("timeout_ms", P::unset, 1, 3.6e6, "how long the window stays open; by default for ever"),
      P::text("unfused_key", P::unset, "a key for \"I saw double\", which stores the trial as unfused")
          .as_constant(),
  };
  return table;
}

std::vector<Quantity> possible_steps(const Presentation& shown) {
  std::vector<Quantity> steps;
  for (const Phase& phase : shown.phases) {
    if (phase.uses(setting_name)) continue;
    for (const LayerFacts& facts : facts_in(phase)) {
      if (facts.disparity_arcmin) {
        steps.push_back({.name = step_quantity, .value = *facts.disparity_arcmin, .is_certain = false});
      }
    }
  }
  return steps;
}

}  // namespace panum
