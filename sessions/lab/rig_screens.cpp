// The rig tools that open the display.
#include "engine/tasks/task_types.hpp"
#include "sessions/lab/display_check.hpp"
#include "sessions/lab/rig_tools.hpp"
#include "sessions/lab/room.hpp"
#include "stimuli/base/io/files.hpp"
#include "stimuli/base/text.hpp"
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

constexpr std::array gun_names{"red", "green", "blue"};

Rgb only(std::size_t gun) { return {gun == 0, gun == 1, gun == 2}; }

// Fills the screen with these drive levels, and returns what the operator types.
using Read = std::function<std::string(const Rgb& levels)>;

// With no correction of any kind. Returns false if the operator stopped it.
bool take_readings(const Rig& rig, Eye eye, const std::string& prompt, const Tell& tell,
                   const std::function<void(const Read&)>& work) {
  struct Stopped {};
  Rig plain = rig;
  plain.dither = false;
  for (RigEye& optics : plain.eyes) {
    optics = {.flip_horizontal = optics.flip_horizontal,
              .flip_vertical = optics.flip_vertical,
              .guns = optics.guns,
              .gamma = 1};
  }
  if (rig.stereo.separation == Separation::colour) plain.eyes[1 - eye].guns = {};
  const Apparatus apparatus(plain, default_ipd_mm);
  const Task reading = make_task("magnitude", {{"min", 0.0}, {"max", 1e9}});
  try {
    with_screen(apparatus, tell, true, [&](auto show) {
      const auto answer_to = [&](const Presentation& shown, const Task& task) {
        const Outcome outcome = show(shown, task);
        if (outcome.fate != Fate::ok) throw Stopped();
        return outcome.response.text().value_or("");
      };
      answer_to(message_screen(prompt + "\n\nPress Space to begin.", 0.5, apparatus), no_question());
      work([&](const Rgb& levels) {
        const EyeSettings lit{.background = levels};
        return answer_to({levels.g, 0, {{"level", 50, "", {}}}, {lit, lit}}, reading);
      });
    });
  } catch (const Stopped&) {
    return false;
  }
  return true;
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

void measure_levels(const Rig& rig, int levels, bool by_gun, const std::filesystem::path& readings,
                    const Tell& tell) {
  if (by_gun && !rig.obstacle_to_colour.empty()) {
    refuse("{} cannot show colour: {}", rig.name, rig.obstacle_to_colour);
  }
  const std::size_t guns = by_gun ? 3 : 1;
  // A row for each level, and a column for each eye or each eye's gun.
  std::vector<std::vector<std::string>> typed(static_cast<std::size_t>(levels),
                                              std::vector<std::string>(2 * guns));
  const auto level_at = [&](std::size_t row) {
    return std::round(255.0 * static_cast<double>(row) / (levels - 1));
  };
  const auto save = [&] {
    std::string table = by_gun ? "level,left_red,left_green,left_blue,right_red,right_green,right_blue\n"
                               : "level,left,right\n";
    for (std::size_t row = 0; row < typed.size(); ++row) {
      table += fmt::format("{},{}\n", level_at(row), join(typed[row], ","));
    }
    write_file(readings, table);
  };
  for (const Eye eye : both_eyes) {
    tell(
        fmt::format("Put the photometer in the {} eye's place. For each level, type the reading on the "
                    "display's keyboard, then Return.",
                    eye_name(eye)));
    const std::string prompt =
        fmt::format("Photometer at the {} eye.\nType each reading, then Return.", eye_name(eye));
    const bool finished = take_readings(rig, eye, prompt, tell, [&](const Read& read) {
      for (std::size_t gun = 0; gun < guns; ++gun) {
        for (std::size_t row = 0; row < typed.size(); ++row) {
          const std::string& reading = typed[row][eye * guns + gun] =
              read((by_gun ? only(gun) : Rgb(1)) * (level_at(row) / 255));
          tell(fmt::format("{} eye, {}level {}: {}", eye_name(eye),
                           by_gun ? fmt::format("{} ", gun_names[gun]) : "", level_at(row), reading));
          save();
        }
      }
    });
    if (!finished) fail("stopped before the last level; any readings so far are in {}", readings.string());
  }
}

std::string measure_primaries(const Rig& rig, const Tell& tell) {
  if (!rig.obstacle_to_colour.empty()) refuse("{} cannot show colour: {}", rig.name, rig.obstacle_to_colour);
  std::string table = "[primaries]  # CIE x, y and luminance\n";
  const std::string prompt =
      "Colorimeter at the left eye.\nFor each colour, type CIE x, y and the luminance, each with Return.";
  const bool finished = take_readings(rig, left_eye, prompt, tell, [&](const Read& read) {
    for (std::size_t gun = 0; gun < gun_names.size(); ++gun) {
      std::vector<std::string> readings;
      for (const char* quantity : {"x", "y", "luminance"}) {
        tell(fmt::format("{}: type its {}", gun_names[gun], quantity));
        readings.push_back(read(only(gun)));
      }
      table += fmt::format("{} = [{}]\n", gun_names[gun], join(readings, ", "));
    }
  });
  if (!finished) fail("stopped before the last reading");
  return table;
}

}  // namespace panum
