#include <algorithm>

#include "engine/rig/rig.hpp"
#include "stimuli/base/io/toml_file.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

using P = Parameter;

std::vector<std::string> stereo_names() {
  std::vector<std::string> names;
  for (const StereoMode& mode : stereo_modes()) names.push_back(mode.name);
  return names;
}

Guns guns_behind(const std::string& filter) {
  return {filter == "red", filter == "green" || filter == "cyan", filter == "blue" || filter == "cyan"};
}

glm::dvec2 pair_of(const toml::node& node, const Parameter& parameter) {
  const std::vector<double> numbers = numbers_of(node, parameter, 2);
  return {numbers[0], numbers[1]};
}

void read_eye(const toml::table& root, const Parameters& shared, Eye eye, RigEye& read) {
  const toml::node* node = root.get(eye_name(eye));
  Parameters values(rig_eye_parameters());
  if (node != nullptr) {
    const toml::table& table = table_of(*node, eye_name(eye));
    values = read_parameters(table, rig_eye_parameters(), {"offset_px"});
    if (const toml::node* offset = table.get("offset_px")) {
      read.offset_px =
          pair_of(*offset, P::whole("offset_px", P::required, -4000, 4000, "rightwards and upwards"));
    }
  }
  read.flip_horizontal = values.flag("flip_horizontal");
  read.flip_vertical = values.flag("flip_vertical");
  read.gamma = values.number_or("gamma", shared.number("gamma"));
  read.crosstalk = values.number_or("crosstalk", shared.number("crosstalk"));
}

void read_calibration(const toml::table& root, const Assets& assets, Eye eye, RigEye& read) {
  const toml::node* own = root[eye_name(eye)]["calibration"].node();
  const toml::node* naming = own != nullptr ? own : root.get("calibration");
  if (naming == nullptr) return;
  at_place(place_of(*naming), [&] {
    const AssetPointer file = assets.get(to_text(value_of(*naming, "calibration")));
    read.calibration.emplace(read_table(file->bytes, file->name), eye, read.guns);
  });
}

void check_together(const Rig& rig, const toml::table& root) {
  const glm::dvec2 pitch_mm = rig.size_mm / glm::dvec2(rig.resolution_px);
  if (std::abs(pitch_mm.x / pitch_mm.y - 1) > 0.03) {
    refuse_at(*root.get("size_mm"),
              "this makes pixels {:.3f} mm wide and {:.3f} mm tall; measure the lit area of the whole "
              "screen, width first",
              pitch_mm.x, pitch_mm.y);
  }
  const RigEye& left = rig.eyes[left_eye];
  const RigEye& right = rig.eyes[right_eye];
  const bool overlaid = rig.stereo.overlaps();
  const bool aligned = left.offset_px == right.offset_px && left.flip_horizontal == right.flip_horizontal &&
                       left.flip_vertical == right.flip_vertical;
  if (rig.has_crosstalk() && !(overlaid && aligned)) {
    refuse("{}: crosstalk applies only where both images fill one screen, with the same flips and offsets",
           rig.name);
  }
  if (rig.arm_deg && overlaid) {
    refuse_at(*root.get("arm_deg"), "arm_deg needs a separate image for each eye, not {}", rig.stereo.name);
  }
  if (root.contains("glasses") && rig.stereo.separation != Separation::colour) {
    refuse_at(*root.get("glasses"), "glasses needs stereo = \"anaglyph\"");
  }
}

}  // namespace

const ParameterTable& rig_parameters() {
  static const ParameterTable table{
      P::choice("stereo", P::required, stereo_names(), "how the two images reach the eyes"),
      P::number("distance_mm", P::required, 50, 1e5,
                "from the eyes to the screen, along the path through any mirrors"),
      P::number("refresh_hz", P::required, 20, 1000, "of the monitor"),
      P::choice("glasses", "red-cyan",
                {"red-cyan", "red-green", "red-blue", "cyan-red", "green-red", "blue-red"},
                "anaglyph filters, the left eye's first"),
      P::flag("swap_eyes", false, "exchanges the eyes' halves, rows, columns, monitors or frames"),
      P::number("arm_deg", P::unset, -10, 30, "for a haploscope, how far each arm is turned in"),
      P::number("gamma", 2.2, 0.5, 4, "of an uncalibrated screen"),
      P::text("calibration", P::unset, "a table of photometer readings, in place of gamma"),
      P::number("crosstalk", 0.0, 0, 0.5,
                "the proportion of each eye's light that reaches the other, to be cancelled"),
      P::choice("bits", "auto", {"auto", "8", "10"}, "per colour; auto takes 10 where the desktop has them"),
      P::flag("dither", true, "adds noise of one level, so that finer steps survive on average"),
      P::whole("monitor", 0.0, 0, 15, "as `rig new` numbers them; the left eye's if there are two"),
      P::whole("second_monitor", 1.0, 0, 15, "the right eye's"),
      P::whole("photodiode_px", 0.0, 0, 500,
               "size of a patch in each eye's outer top corner that changes with every phase"),
      P::flag("photodiode_confirmed", false,
              "for a driver with no flip times: a photodiode has shown that its swaps end at the refresh"),
      P::whole("max_repeats", 3.0, 0, 100, "how often a voided or badly timed trial is shown again"),
  };
  return table;
}

const ParameterTable& rig_eye_parameters() {
  static const ParameterTable table{
      P::flag("flip_horizontal", false, "for an odd number of upright mirrors"),
      P::flag("flip_vertical", false, "for a mirror that turns the image over"),
      P::number("gamma", P::unset, 0.5, 4, "for this eye alone"),
      P::text("calibration", P::unset, "for this eye alone"),
      P::number("crosstalk", P::unset, 0, 0.5,
                "the proportion of the other eye's light that reaches this one"),
  };
  return table;
}

const ParameterTable& tracker_parameters() {
  static const ParameterTable table{
      P::text("command", P::required, "the program that speaks for the eye tracker; no shell runs"),
      P::flag("samples", true, "false if it only writes markers into the tracker's own recording"),
      P::number("stall_ms", 500.0, 20, 60000, "the run pauses after this long without a sample"),
  };
  return table;
}

Rig parse_rig_uncalibrated(const Asset& file) {
  const toml::table root = parse_toml(file.bytes, file.name);
  const Parameters values =
      read_parameters(root, rig_parameters(), {"resolution_px", "size_mm", "left", "right", "tracker"});
  Rig rig;
  rig.name = file.name;
  rig.stereo = find_named(stereo_modes(), values.text("stereo"), "stereo mode");
  rig.swap_eyes = values.flag("swap_eyes");
  rig.resolution_px =
      pair_of(required_key(root, "resolution_px", "resolution_px = [1920, 1080]"),
              P::whole("resolution_px", P::required, 64, 16384, "width and height of the whole screen"));
  rig.size_mm = pair_of(required_key(root, "size_mm", "size_mm = [527, 296]"),
                        P::number("size_mm", P::required, 10, 1e5, "width and height of its lit area"));
  rig.distance_mm = values.number("distance_mm");
  rig.refresh_hz = values.number("refresh_hz");
  if (values.has("arm_deg")) rig.arm_deg = values.number("arm_deg");
  rig.monitor = values.whole("monitor");
  rig.second_monitor = values.whole("second_monitor");
  rig.bits = static_cast<int>(parse_number(values.text("bits")).value_or(0));
  rig.dither = values.flag("dither");
  rig.photodiode_px = values.whole("photodiode_px");
  rig.photodiode_confirmed = values.flag("photodiode_confirmed");
  rig.max_repeats = values.whole("max_repeats");
  for (const Eye eye : both_eyes) {
    if (rig.stereo.separation == Separation::colour) {
      rig.eyes[eye].guns = guns_behind(split(values.text("glasses"), '-')[rig.eye_in(eye)]);
    }
    read_eye(root, values, eye, rig.eyes[eye]);
  }
  if (const toml::node* node = root.get("tracker")) {
    const Parameters tracker = read_parameters(table_of(*node, "tracker"), tracker_parameters());
    rig.tracker = {tracker.text("command"), tracker.flag("samples"), tracker.number("stall_ms")};
  }
  check_together(rig, root);
  return rig;
}

Rig parse_rig(const Asset& file, const Assets& assets) {
  Rig rig = parse_rig_uncalibrated(file);
  const toml::table root = parse_toml(file.bytes, file.name);
  for (const Eye eye : both_eyes) read_calibration(root, assets, eye, rig.eyes[eye]);
  if (rig.eyes[left_eye].calibration.has_value() != rig.eyes[right_eye].calibration.has_value()) {
    refuse("{}: only one eye has a calibration; give both", rig.name);
  }
  if (const auto range = rig.shared_luminance(); range && range->x >= range->y) {
    refuse("{}: the two eyes' calibrations share no luminance; are they in the same unit?", rig.name);
  }
  return rig;
}

}  // namespace panum
