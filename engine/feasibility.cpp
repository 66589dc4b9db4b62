#include "engine/feasibility.hpp"

namespace panum {
namespace {

constexpr double longest_wait_s = 60;

void examine_layer(const LayerType& type, const LayerInput& input, const Rig& rig,
                   std::vector<Finding>& findings) {
  const auto note = [&](Finding::Kind kind, const std::string& text) {
    findings.push_back({kind, fmt::format("the {} {}", type.name, text)});
  };
  const Placement placement = type.place(input);
  for (const Eye eye : both_eyes) {
    if (!is_shown_to(input.values, eye) || rig.visible(eye).contains(placement.apertures[eye].bounds())) {
      continue;
    }
    const Viewing& viewing = input.viewing;
    note(Finding::cannot_show,
         fmt::format("leaves the {} eye's screen, which is {} x {} px ({:.1f} px/deg); make it smaller or "
                     "more central, or sit nearer",
                     eye_name(eye), viewing.width_px, viewing.height_px, viewing.px_per_deg()));
    break;
  }
  if (placement.peak_luminance > 1 + 1e-9) {
    note(Finding::cannot_show,
         fmt::format(
             "would reach luminance {:.3g}, above the display's white; lower its contrast or the background",
             placement.peak_luminance));
  }
  if (input.values.text("eye") != "both") return;
  const FusionLimits& limits = type.fusion;
  const double demand_deg = std::abs(placement.demand_deg);
  const auto demand = [&] {
    return fmt::format("lies {:.2f} deg of vergence {} the screen", demand_deg,
                       placement.demand_deg > 0 ? "in front of" : "behind");
  };
  if (demand_deg > limits.refuse_deg) {
    const bool can_scale = input.values.has("display_gain");
    note(
        Finding::cannot_fuse,
        fmt::format("{}, and people cannot fuse more than {} deg; bring it nearer to the screen's distance{}",
                    demand(), limits.refuse_deg,
                    can_scale ? ", or set reference_vergence_deg and display_gain" : ""));
  } else if (input.values.number_or("distance_cm", limits.nearest_cm) < limits.nearest_cm) {
    note(Finding::cannot_fuse,
         fmt::format("is nearer than {} cm, where people cannot converge", limits.nearest_cm));
  } else if (demand_deg > limits.warn_deg) {
    note(Finding::warning,
         fmt::format("{}; beyond {} deg some people see double", demand(), limits.warn_deg));
  }
}

// Every frame where a number follows time, and the ends and start of an adjustment.
std::vector<Moment> moments_to_examine(const Stage& stage, std::size_t index, const Task& task) {
  const Phase& phase = stage.shown().phases[index];
  const int frames =
      phase.duration_ms ? stage.frames(index) : static_cast<int>(longest_wait_s / stage.time_s(1));
  std::vector<double> settings{0};
  if (phase.uses(setting_name)) settings = {task.scale("min"), task.scale("start"), task.scale("max")};
  const int examined = phase.uses(time_name) ? frames : std::min(1, frames);
  std::vector<Moment> moments;
  for (const double setting : settings) {
    for (int frame = 0; frame < examined; ++frame) moments.push_back({index, frame, setting});
  }
  return moments;
}

}  // namespace

std::vector<Finding> examine(const Stage& stage, const Task& task) {
  std::vector<Finding> findings;
  for (std::size_t index = 0; index < stage.shown().phases.size(); ++index) {
    const Phase& phase = stage.shown().phases[index];
    std::vector<Finding> found;
    if (phase.duration_ms > 0 && stage.frames(index) == 0) {
      found.push_back({Finding::cannot_show, fmt::format("{} ms is under half a frame at {} Hz",
                                                         *phase.duration_ms, stage.setup().rig.frame_hz())});
    }
    try {
      for (const Moment& moment : moments_to_examine(stage, index, task)) {
        stage.for_each_layer(moment, [&](const LayerType& type, const LayerInput& input) {
          examine_layer(type, input, stage.setup().rig, found);
        });
      }
    } catch (const InputError& error) {
      found.push_back({Finding::cannot_show, error.what()});
    }
    for (const auto kind : {Finding::cannot_show, Finding::cannot_fuse, Finding::warning}) {
      const auto first = std::ranges::find(found, kind, &Finding::kind);
      if (first != found.end()) {
        findings.push_back({kind, fmt::format("in phase \"{}\", {}", phase.name, first->text)});
      }
    }
  }
  return findings;
}

}  // namespace panum
