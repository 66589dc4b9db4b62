#include "sessions/showcase/demo.hpp"

#include "sessions/lab/rig_tools.hpp"
#include "sessions/lab/run.hpp"
#include "sessions/report/comparison_page.hpp"
#include "sessions/report/comparison_text.hpp"
#include "sessions/showcase/reproduce.hpp"
#include "sessions/store/store.hpp"

namespace panum {
namespace {

void take_part(const Monitor& desktop, const std::filesystem::path& database, const Tell& tell) {
  // Near enough for the 20 degree texture to fit a laptop's screen.
  const double distance_mm =
      10 * std::floor(std::min(550.0, std::min(desktop.size_mm.x, desktop.size_mm.y) / radians(22)) / 10);
  const Source rig{Asset::make("demo-rig.toml", rig_file_text("anaglyph", desktop, distance_mm))};
  const std::vector<std::string> shorter{
      "factors.correlation=[0, 1]",
      "procedure.trials=10",
      "practice.trials=2",
      "checks=[]",
      "analysis.models=['v1', 'v1:scale=1']",
      fmt::format("instructions=['''Put on red/cyan glasses, with red over your left eye, and sit {:.0f} cm "
                  "from the screen. Escape stops at any time.\n\n"
                  "Press Space to go on.''', '''Look at the cross and press Space. A texture will appear, "
                  "and then two short lines will flash.\n"
                  "Press Left if the upper line was to the left of the lower one, and Right if it was to the "
                  "right.\n\nPress Space to begin.''']",
                  distance_mm / 10)};
  run_session({shipped_experiment("dead-leaves-correlation"), shorter, rig, default_ipd_mm},
              {database, "you", {}, Timing::unverified, tell}, standard_models());
}

void stand_in(const std::filesystem::path& database, const Progress& progress) {
  const Study study(shipped_experiment("dead-leaves-contrast"), {}, shipped_rig(default_rig), default_ipd_mm);
  Store store(database, Store::Commits::at_the_end);
  simulate(plan_simulation(study, make_simulants(parse_models({"v1:normalisation=cross"}), study, {}), {}),
           store, progress);
}

}  // namespace

std::filesystem::path run_demo(const Tell& tell, const Progress& progress) {
  std::filesystem::path folder = "panum-demo";
  for (int n = 2; std::filesystem::exists(folder); ++n) folder = fmt::format("panum-demo-{}", n);
  const std::filesystem::path database = folder / "demo.db";
  const std::vector<Monitor> monitors = find_monitors();
  if (!monitors.empty()) {
    take_part(monitors[0], database, tell);
  } else {
    tell("There is no display, so a simulated observer stands in for you.");
    stand_in(database, progress);
  }
  Comparison comparison = compare({.files = {database}}, standard_models(), progress);
  if (!monitors.empty()) {
    comparison.sample.notices.emplace_back(
        "This is a demonstration: the screen's size is as the monitor claims, and the distance and eye "
        "separation are assumed.");
  }
  tell(finding_of(comparison));
  Page page = comparison_page(comparison);
  page.heading("Distance from convergence: the Bayesian observer and published means");
  add_viguier_fit(page);
  page.save(folder / "report.html");
  return folder / "report.html";
}

}  // namespace panum
