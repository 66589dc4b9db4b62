#include "engine/rig/layout.hpp"

#include "stimuli/base/text.hpp"

namespace panum {
namespace {

glm::ivec2 corner_of(const Rect& area) { return {area.x0, area.y0}; }
glm::ivec2 size_of(const Rect& area) { return {area.width(), area.height()}; }

const Monitor& monitor_numbered(int number, const std::vector<Monitor>& monitors) {
  if (static_cast<std::size_t>(number) >= monitors.size()) {
    refuse(
        "the rig uses monitor {} (counting from 0), and this computer has {}; with one monitor the modes "
        "that work are side-by-side, crossed, top-bottom, row-interleaved, column-interleaved, anaglyph and "
        "frame-sequential{}",
        number, count_of(monitors.size(), "monitor"), list_monitors(monitors));
  }
  return monitors[static_cast<std::size_t>(number)];
}

// Whether they are alike, and make one rectangle with no gap or overlap.
bool are_neighbours(const Monitor& one, const Monitor& other) {
  return one.x_screen == other.x_screen && one.size_px() == other.size_px() &&
         one.bounds.with(other.bounds).area() == 2 * one.bounds.area() &&
         one.bounds.within(other.bounds).empty();
}

// The monitor that makes the rig's whole screen together with `first`; null if there is none.
const Monitor* other_half(const Rig& rig, const Monitor& first, const std::vector<Monitor>& monitors) {
  const Monitor* found = nullptr;
  for (std::size_t number = 0; number < monitors.size(); ++number) {
    const Monitor& other = monitors[number];
    const bool completes_it = are_neighbours(first, other) && first.size_px() == rig.eye_px() &&
                              size_of(first.bounds.with(other.bounds)) == rig.resolution_px;
    if (!completes_it) continue;
    if (number == static_cast<std::size_t>(rig.second_monitor)) return &other;
    const bool comes_after = other.bounds.x0 > first.bounds.x0 || other.bounds.y0 > first.bounds.y0;
    if (found == nullptr || comes_after) found = &other;
  }
  return found;
}

std::vector<WindowPlan> one_monitor_each(const Rig& rig, const PerEye<Monitor>& by_place, bool can_span) {
  const auto& [left, right] = by_place;
  if (can_span && are_neighbours(left, right) && left.size_px() == rig.eye_px()) {
    const Rect both = left.bounds.with(right.bounds);
    return {
        {.monitors = {left, right},
         .size_px = size_of(both),
         .corners = {corner_of(left.bounds) - corner_of(both), corner_of(right.bounds) - corner_of(both)}}};
  }
  return {{.monitors = {left}, .size_px = rig.eye_px(), .corners = {glm::ivec2(0), std::nullopt}},
          {.monitors = {right}, .size_px = rig.eye_px(), .corners = {std::nullopt, glm::ivec2(0)}}};
}

std::vector<WindowPlan> for_two_monitors(const Rig& rig, const std::vector<Monitor>& monitors,
                                         bool can_span) {
  const Monitor& left = monitor_numbered(rig.monitor, monitors);
  // A splitter or a driver can present two monitors as one.
  if (const glm::ivec2 both_px = rig.eye_px() * glm::ivec2(2, 1); left.size_px() == both_px) {
    return {{.monitors = {left}, .size_px = both_px, .corners = {glm::ivec2(0), both_px - rig.eye_px()}}};
  }
  if (rig.monitor == rig.second_monitor) refuse("{}: monitor and second_monitor are the same", rig.name);
  const Monitor& right = monitor_numbered(rig.second_monitor, monitors);
  if (left.x_screen != right.x_screen) {
    refuse("{}: the two eyes' monitors are on different X screens; put both on one{}", rig.name,
           list_monitors(monitors));
  }
  if (!left.bounds.within(right.bounds).empty()) {
    refuse("{}: the two eyes' monitors mirror each other; extend the desktop over both{}", rig.name,
           list_monitors(monitors));
  }
  return one_monitor_each(rig, {left, right}, can_span);
}

}  // namespace

std::vector<WindowPlan> plan_windows(const Rig& rig, const std::vector<Monitor>& monitors, bool can_span) {
  if (rig.stereo.separation == Separation::monitor) return for_two_monitors(rig, monitors, can_span);
  const Monitor& named = monitor_numbered(rig.monitor, monitors);
  if (const Monitor* other = other_half(rig, named, monitors)) {
    const bool named_is_last = named.bounds.x0 > other->bounds.x0 || named.bounds.y0 > other->bounds.y0;
    const bool named_is_left_eyes = named_is_last == rig.stereo.left_eye_is_last;
    return one_monitor_each(
        rig, named_is_left_eyes ? PerEye<Monitor>{named, *other} : PerEye<Monitor>{*other, named}, can_span);
  }
  WindowPlan whole{.monitors = {named},
                   .size_px = rig.resolution_px,
                   .corners = {glm::ivec2(0), rig.resolution_px - rig.eye_px()}};
  if (rig.stereo.left_eye_is_last) std::swap(whole.corners[left_eye], whole.corners[right_eye]);
  return {whole};
}

std::string list_monitors(const std::vector<Monitor>& monitors) {
  std::string lines;
  for (std::size_t number = 0; number < monitors.size(); ++number) {
    const Monitor& monitor = monitors[number];
    const bool has_screens = std::ranges::any_of(monitors, &Monitor::x_screen);
    lines +=
        fmt::format("\n  monitor {}: {}, {} x {} at ({}, {}){}, {} Hz", number, monitor.name,
                    monitor.bounds.width(), monitor.bounds.height(), monitor.bounds.x0, monitor.bounds.y0,
                    has_screens ? fmt::format(" on X screen {}", monitor.x_screen) : "", monitor.refresh_hz);
  }
  return lines;
}

}  // namespace panum
