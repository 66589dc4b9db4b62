#include "sessions/report/power_page.hpp"

namespace panum {

TextRows win_rows(const Power& power) {
  TextRows rows{{"True model", "Trials", "Participants", "Ranked first [95%]"}};
  for (const Power::Wins& w : power.wins) {
    rows.push_back({w.truth, std::to_string(w.trials), std::to_string(w.participants),
                    fmt::format("{:.0f}% [{:.0f}, {:.0f}]", 100 * w.share.value, 100 * w.share.interval().low,
                                100 * w.share.interval().high)});
  }
  return rows;
}

TextRows recovery_rows(const Power& power) {
  TextRows rows{{"True model", "Trials", "Condition", "Parameter", "Fits", "True", "Mean", "SD",
                 "95% intervals that cover"}};
  for (const Power::Recovery& r : power.recovery) {
    rows.push_back({r.truth, std::to_string(r.trials), r.condition, r.parameter, std::to_string(r.fits),
                    r.true_value ? rounded(*r.true_value) : "-", rounded(r.mean), rounded(r.sd),
                    r.coverage ? fmt::format("{:.0f}%", 100 * *r.coverage) : "-"});
  }
  return rows;
}

Page power_page(const Study& study, const PowerRequest& request, const Power& power) {
  Page page("Power: " + study.experiment().title());
  page.notice(
      fmt::format("All data here are simulated: {} observers for each model, from whom {} studies were "
                  "drawn. Observers of one model differ only by noise and order. People also differ from one "
                  "another, so take these figures as a best case.",
                  request.observers, request.studies));
  Figure figure{"power", "How often the model that made the data was ranked first.", 3, {}};
  for (const std::string& truth : power.models) {
    std::map<std::size_t, Series> by_size;
    for (const Power::Wins& w : power.wins) {
      if (w.truth != truth) continue;
      by_size
          .try_emplace(w.participants, Series{fmt::format("{} in the study", w.participants),
                                              Series::joined_points,
                                              by_size.size() + 1,
                                              {}})
          .first->second.add(static_cast<double>(w.trials), w.share);
    }
    if (by_size.empty()) continue;
    Panel& panel = figure.panels.emplace_back(
        Panel{truth, "trials for each participant", "proportion of studies", {}, false, Range{0, 1}});
    for (auto& entry : by_size) panel.series.push_back(std::move(entry.second));
  }
  if (!power.wins.empty()) page.heading("Does the right model win?");
  page.figure(std::move(figure));
  page.table(win_rows(power));
  page.heading("Are parameters recovered from one participant?");
  page.table(recovery_rows(power));
  return page;
}

}  // namespace panum
