// The rig tools that open the display.
#include "engine/tasks/task_types.hpp"
#include "sessions/lab/display_check.hpp"
#include "sessions/lab/rig_tools.hpp"
#include "sessions/lab/room.hpp"
#include "stimuli/base/io/files.hpp"
#include "stimuli/layers/layer_types.hpp"

namespace panum {
namespace {

// Calls show(presentation, task) on this rig's display, paced by the clock.
template <class Work>
void with_screen(const Apparatus& apparatus, const Tell& tell, bool is_for_photometer, Work work) {
  Controls controls;
  // The operator may turn to the photometer's own program, and come back.
  controls.keeps_keyboard = !is_for_photometer;
  with_display(apparatus.rig, controls, [&](Screen& screen, const DisplayFacts& facts) {
    if (is_for_photometer && facts.gamma_ramp() == GammaRamp::altered) {
      refuse("{}. {}", altered_gamma_ramp.cause, altered_gamma_ramp.cure);
    }
    tell("ready");
    work([&](const Presentation& shown, const Task& task) {
      while (true) {
        Outcome outcome = present(Renderer(shown, apparatus), task, screen, Timing::by_clock, controls);
        if (!controls.await_focus.exchange(false)) return outcome;
        tell("Panum's screen lost the keyboard focus; click on it, and type that reading again");
        while (!controls.has_focus && !controls.any()) screen.rest();
      }
    });
  });
}

}  // namespace

void show_rig_card(const Rig& rig, const Tell& tell) {
  const Apparatus apparatus(rig, default_ipd_mm);
  const double deg_per_mm = degrees(1 / rig.distance_mm);
  Phase card{"card", std::nullopt, "space", {}};
  for (const Eye eye : both_eyes) {
    const std::string side(eye_name(eye));
    const double y_deg = 60 * eye_share(eye) * deg_per_mm;
    card.layers.push_back(
        make_layer("text", {{"text", eye == left_eye ? "LEFT eye: 100 mm" : "RIGHT eye: 100 mm"},
                            {"eye", side},
                            {"luminance", 0.0},
                            {"size_deg", 9 * deg_per_mm},
                            {"y_deg", y_deg + 12 * deg_per_mm}}));
    card.layers.push_back(make_layer("bar", {{"eye", side},
                                             {"luminance", 0.0},
                                             {"orientation_deg", 90.0},
                                             {"length_deg", 100 * deg_per_mm},
                                             {"width_arcmin", 60 * deg_per_mm},
                                             {"y_deg", y_deg}}));
    for (int mm = -50; mm <= 50; mm += 10) {
      card.layers.push_back(make_layer("bar", {{"eye", side},
                                               {"luminance", 0.0},
                                               {"length_deg", 4 * deg_per_mm},
                                               {"width_arcmin", 30 * deg_per_mm},
                                               {"x_deg", mm * deg_per_mm},
                                               {"y_deg", y_deg - 2 * deg_per_mm}}));
    }
  }
  card.layers.push_back(make_layer("cross", {{"luminance", 0.0}, {"size_deg", 10 * deg_per_mm}}));
  tell(
      "Each eye should read its own name, the right way round. On the glass, each ruler should be 100 mm "
      "long. Space ends.");
  with_screen(apparatus, tell, false, [&](auto show) { show({0.5, 0, {card}}, no_question()); });
}

void measure_levels(const Rig& rig, int levels, const std::filesystem::path& readings, const Tell& tell) {
  const Task reading = make_task("magnitude", {{"min", 0.0}, {"max", 1e9}});
  std::vector<PerEye<std::string>> typed(static_cast<std::size_t>(levels));
  const auto level_at = [&](std::size_t i) {
    return std::round(255.0 * static_cast<double>(i) / (levels - 1));
  };
  bool stopped = false;
  for (const Eye eye : both_eyes) {
    Rig plain = rig;
    plain.dither = false;
    for (RigEye& optics : plain.eyes) {
      optics = {.flip_horizontal = optics.flip_horizontal,
                .flip_vertical = optics.flip_vertical,
                .guns = optics.guns,
                .gamma = 1};
    }
    if (rig.stereo.separation == Separation::colour) plain.eyes[1 - eye].guns = {};
    tell(
        fmt::format("Put the photometer in the {} eye's place. For each level, type the reading on the "
                    "display's keyboard, then Return.",
                    eye_name(eye)));
    with_screen({plain, default_ipd_mm}, tell, true, [&](auto show) {
      const std::string prompt =
          fmt::format("Photometer at the {} eye.\nType each reading, then Return.\n\nPress Space to begin.",
                      eye_name(eye));
      stopped = show(message_screen(prompt, 0.5, {plain, default_ipd_mm}), no_question()).fate != Fate::ok;
      for (std::size_t i = 0; i < typed.size() && !stopped; ++i) {
        const Outcome outcome = show({level_at(i) / 255, 0, {{"level", 50, "", {}}}}, reading);
        stopped = outcome.fate != Fate::ok;
        if (stopped) return;
        typed[i][eye] = outcome.response.text().value();
        tell(fmt::format("{} eye, level {}: {}", eye_name(eye), level_at(i), typed[i][eye]));
        std::string table = "level,left,right\n";
        for (std::size_t row = 0; row < typed.size(); ++row) {
          table += fmt::format("{},{},{}\n", level_at(row), typed[row][left_eye], typed[row][right_eye]);
        }
        write_file(readings, table);
      }
    });
    if (stopped) fail("stopped before the last level; any readings so far are in {}", readings.string());
  }
}

}  // namespace panum
