#include <set>

#include "engine/present/presenter.hpp"
#include "engine/tasks/task_types.hpp"
#include "sessions/core/recorder.hpp"
#include "sessions/lab/display_check.hpp"
#include "sessions/lab/rig_tools.hpp"
#include "stimuli/base/statistics.hpp"
#include "stimuli/base/text.hpp"
#include "stimuli/layers/layer_types.hpp"

namespace panum {
namespace {

// One texture, shown for half of the test.
struct Part {
  std::string name;
  Outcome outcome;

  [[nodiscard]] std::size_t late_frames() const {
    return static_cast<std::size_t>(std::ranges::count_if(outcome.frames, &FrameRecord::is_late));
  }
  [[nodiscard]] bool kept_up() const {
    return static_cast<double>(late_frames()) <= 0.005 * static_cast<double>(outcome.frames.size());
  }
};

struct Findings {
  DisplayFacts facts;
  GammaRamp gamma_ramp = GammaRamp::unreadable;
  RefreshMeasurement refresh;
  Part still, changing;
};

Findings examine_rig(const Rig& rig, double seconds) {
  const Apparatus apparatus(rig, default_ipd_mm);
  const double narrower_deg = std::min(rig.eye_px().x, rig.eye_px().y) / apparatus.viewing.px_per_deg();
  Findings found;
  Controls controls;
  with_display(rig, controls, [&](Screen& screen, const DisplayFacts& facts) {
    found.facts = facts;
    found.gamma_ramp = facts.gamma_ramp();
    found.refresh = test_display(screen, facts, apparatus, 0.5, 120);
    const auto show_leaves = [&](double refresh_frames) {
      const Layer leaves = make_layer("dead_leaves", {{"field_deg", std::min(20.0, 0.9 * narrower_deg)},
                                                      {"refresh_frames", refresh_frames}});
      const Presentation shown{0.5, 0, {{"test", 500 * seconds, "", {leaves}}}};
      return present(Renderer(shown, apparatus), no_question(), screen,
                     found.refresh.timing(Timing::verified), controls);
    };
    found.still = {"still texture", show_leaves(0)};
    found.changing = {"fresh texture each frame", show_leaves(1)};
    if (controls.pause) fail("the test was paused, or {}. {}", window_is_hidden.cause, window_is_hidden.cure);
    if (controls.any()) fail("the test was stopped");
  });
  return found;
}

std::string describe_lag(const Findings& found) {
  std::vector<double> lags_ms;
  for (const FrameRecord& frame : found.still.outcome.frames) {
    if (frame.lag_us) lags_ms.push_back(static_cast<double>(*frame.lag_us) / 1000);
  }
  if (lags_ms.empty()) return "unknown: the driver gives one time for both";
  const auto [least, most] = std::ranges::minmax(lags_ms);
  return fmt::format("{:.2f} ms, from {:.2f} to {:.2f}", median(lags_ms), least, most);
}

std::string describe_late_frames(const Part& part) {
  PerEye<int> missed{};
  PerEye<int> before{};
  for (const FrameRecord& frame : part.outcome.frames) {
    const PerEye<int> now{frame.missed_refreshes(left_eye), frame.missed_refreshes(right_eye)};
    // An eye that only waited for the other is not to blame.
    for (const Eye eye : both_eyes) {
      missed[eye] += std::max(0, now[eye] - (before[eye] == 0 ? before[1 - eye] : 0));
    }
    before = now;
  }
  return fmt::format("{} of {}; refreshes missed by the left eye {}, by the right {}", part.late_frames(),
                     part.outcome.frames.size(), missed[left_eye], missed[right_eye]);
}

TextRows rows_of(const Findings& found, const Rig& rig) {
  const DisplayFacts& facts = found.facts;
  const auto yes_or_no = [](bool is_so) { return is_so ? "yes" : "no"; };
  const char* about_ramp =
      found.gamma_ramp == GammaRamp::unreadable ? "; turn off night light and colour profiles" : "";
  return {{"graphics", facts.gl_renderer},
          {"driver", facts.gl_driver},
          {"bits per colour", std::to_string(facts.bits)},
          {"gamma ramp", name_of(found.gamma_ramp) + about_ramp},
          {"timing path", facts.timing_path},
          {"flip clock", facts.clock_source},
          {"real-time priority", yes_or_no(facts.has_real_time_priority)},
          {"locked memory", yes_or_no(facts.has_locked_memory)},
          {"asynchronous uploads", yes_or_no(facts.uploads_in_background)},
          {"frames a second",
           fmt::format("{:.2f} measured, {} expected", found.refresh.measured_hz, rig.frame_hz())},
          {"right eye's lag", describe_lag(found)},
          {"late frames, " + found.still.name, describe_late_frames(found.still)},
          {"late frames, " + found.changing.name, describe_late_frames(found.changing)}};
}

// What makes the rig unfit, and what to change.
struct Faults {
  std::vector<std::string> causes, cures;

  void add(std::string_view cause, std::string_view cure) {
    causes.emplace_back(cause);
    cures.emplace_back(cure);
  }
};

Faults faults_in(const Findings& found) {
  Faults faults;
  const std::vector<Event>& events = found.still.outcome.events;
  const auto untimed = std::ranges::find(events, untimed_frames_event, &Event::kind);
  if (!found.refresh.problem.empty()) {
    faults.add(found.refresh.problem, found.refresh.cure);
  } else if (untimed != events.end()) {
    faults.add("at times " + untimed->detail, "Close other programs, and turn off notifications.");
  } else if (!found.still.kept_up()) {
    faults.add("too many frames of a still texture came late",
               "Close other programs, use mains power, and install the graphics card's driver.");
  }
  if (found.gamma_ramp == GammaRamp::altered) faults.add(altered_gamma_ramp.cause, altered_gamma_ramp.cure);
  return faults;
}

// An hour of frames would make a page too large to send. Each stretch keeps its longest and shortest
// interval.
Series intervals_of(const Part& part, Eye eye) {
  constexpr std::size_t most_stretches = 1500;
  const std::vector<FrameRecord>& frames = part.outcome.frames;
  const auto shown_ms = [&](std::size_t i) {
    return static_cast<double>((*frames[i].eyes)[eye].shown_us) / 1000;
  };
  const auto interval_ms = [&](std::size_t i) { return shown_ms(i) - shown_ms(i - 1); };
  Series series{"", Series::line, eye + 1, {}};
  const std::size_t stretch = 1 + frames.size() / most_stretches;
  for (std::size_t first = 1; first < frames.size(); first += stretch) {
    std::size_t shortest = first;
    std::size_t longest = first;
    for (std::size_t i = first; i < std::min(first + stretch, frames.size()); ++i) {
      if (interval_ms(i) < interval_ms(shortest)) shortest = i;
      if (interval_ms(i) > interval_ms(longest)) longest = i;
    }
    for (const std::size_t i : std::set{shortest, longest}) {
      series.add((shown_ms(i) - shown_ms(0)) / 1000, interval_ms(i));
    }
  }
  return series;
}

Figure intervals_figure(const Findings& found, const Rig& rig) {
  const double frame_ms = 1000 / rig.frame_hz();
  Figure figure{
      "frame_intervals",
      fmt::format("The time from each of an eye's frames to its next, which should be {:.2f} ms.", frame_ms),
      2,
      {}};
  double longest_ms = 2 * frame_ms;
  for (const Part* part : {&found.still, &found.changing}) {
    for (const Eye eye : both_eyes) {
      const Series series = intervals_of(*part, eye);
      for (const Series::Point& point : series.data) longest_ms = std::max(longest_ms, point.y);
      figure.panels.push_back({fmt::format("{} eye, {}", eye == left_eye ? "Left" : "Right", part->name),
                               "time (s)",
                               "frame interval (ms)",
                               {series}});
    }
  }
  for (Panel& panel : figure.panels) panel.y_range = Range{0, 1.1 * longest_ms};
  return figure;
}

}  // namespace

RigVerdict test_rig(const Rig& rig, double seconds) {
  const Findings found = examine_rig(rig, seconds);
  const Faults faults = faults_in(found);
  RigVerdict verdict{.fit = faults.causes.empty(), .rows = rows_of(found, rig)};
  verdict.summary =
      verdict.fit
          ? fmt::format(
                "This rig is FIT to use{}. Only a photodiode can confirm when light leaves the screen.",
                found.changing.kept_up()
                    ? ""
                    : " for still stimuli, but not for large ones that change on every frame")
          : fmt::format("This rig is NOT FIT to use: {}.", join(faults.causes, ", and "));
  verdict.page.finding(verdict.summary);
  std::vector<std::string> advice = faults.cures;
  advice.push_back(found.refresh.warning);
  advice.push_back(advice_on_precautions(found.facts));
  std::erase(advice, "");
  for (const std::string& line : advice) {
    verdict.page.notice(line);
    verdict.summary += "\n" + line;
  }
  const Sitting now = Sitting::now();
  verdict.page.paragraph(fmt::format("{}: {}, {} x {} pixels at {} Hz. Tested for {} s at {}, by {}.",
                                     as_utf8(std::filesystem::path(rig.name).filename().string()),
                                     rig.stereo.name, rig.resolution_px.x, rig.resolution_px.y,
                                     rig.refresh_hz, seconds, now.started_utc, now.build));
  TextRows table{{"What", "Found"}};
  table.insert(table.end(), verdict.rows.begin(), verdict.rows.end());
  verdict.page.table(table);
  verdict.page.figure(intervals_figure(found, rig));
  return verdict;
}

}  // namespace panum
