// Nonius lines look aligned when their offset equals the vergence of the eyes.
#include "engine/tasks/families.hpp"
#include "engine/trial/senses.hpp"

namespace panum {

namespace {

constexpr const char* point_measure = "nonius_point_arcmin";

struct Lines {
  std::size_t phase = 0;
  double offset_arcmin = 0;
};

// The last that take time.
std::optional<Lines> find_lines(const Presentation& shown) {
  std::optional<Lines> lines;
  for (std::size_t phase = 0; phase < shown.phases.size(); ++phase) {
    if (!shown.phases[phase].takes_time()) continue;
    for (const LayerFacts& facts : facts_in(shown.phases[phase])) {
      if (facts.nonius_offset_arcmin) lines = {.phase = phase, .offset_arcmin = *facts.nonius_offset_arcmin};
    }
  }
  return lines;
}

void require_lines(const Renderer& renderer) {
  const std::optional<Lines> lines = find_lines(renderer.shown());
  if (!lines || renderer.model_frames(lines->phase) == 0) {
    refuse("a nonius task needs a nonius layer in a phase that takes time");
  }
}

// The model does not look at the lines: a flash is over before its eyes could respond.
EyeRule::Evidence judge_lines(const Renderer& renderer, std::span<const Vergence> eyes, double bias_arcmin) {
  const Lines lines = find_lines(renderer.shown()).value();
  const auto first = static_cast<std::size_t>(renderer.model_onset(lines.phase));
  const int frames = renderer.model_frames(lines.phase);
  double point_arcmin = bias_arcmin;
  for (const Vergence& vergence : eyes.subspan(first, static_cast<std::size_t>(frames))) {
    point_arcmin += vergence.horizontal_deg * arcmin_per_deg / frames;
  }
  return {.arcmin = lines.offset_arcmin - point_arcmin, .measures = {{point_measure, point_arcmin}}};
}

std::vector<Quantity> offset_and_steps(const Presentation& shown) {
  std::vector<Quantity> quantities = possible_steps(shown);
  if (const auto lines = find_lines(shown)) {
    quantities.push_back({.name = "offset", .value = lines->offset_arcmin});
  }
  return quantities;
}

}  // namespace

TaskType nonius_task() {
  TaskType type = keyed_task("nonius", "Was the upper nonius line left or right of the lower one?");
  type.option_sets = {{"left", "right"}};
  type.eye_rule = {.description = "nonius",
                   .applies_to = [](const Task&) { return true; },
                   .check = require_lines,
                   .judge = judge_lines};
  type.analysis.quantities = offset_and_steps;
  type.analysis.x_quantity = "offset";
  type.analysis.gain = {.probe = "offset",
                        .step = step_quantity,
                        .option = "right",
                        .known_point = point_measure,
                        .label = "vergence / step",
                        .name = "vergence_per_step",
                        .explanation =
                            "Vergence is the offset at which the nonius lines looked aligned; 1 is the whole "
                            "step. A model's is read from its eyes."};
  type.measures = {{point_measure, "the offset at which the lines would have looked aligned to the model"}};
  return type;
}

}  // namespace panum
