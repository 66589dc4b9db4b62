#include "sessions/report/comparison_page.hpp"

#include "sessions/report/comparison_text.hpp"
#include "sessions/report/plots.hpp"
#include "sessions/report/sample_sections.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

void add_curves(const Comparison& c, Page& page) {
  const AnalysisPlan& plan = c.sample.plan;
  const std::string people = group_name(c.sample);
  std::vector<NamedCurves> observers{{.name = people, .curves = c.curves}};
  for (const ModelResult& model : c.models) {
    observers.push_back(
        {.name = model.readable_label, .colour = observers.size(), .curves = model.curves, .is_model = true});
  }
  std::string caption = fmt::format(
      "Data of {}, with 95% intervals, and what each model predicted for the same held-out trials.", people);
  if (plan.score == AnalysisPlan::Score::gain) caption += " " + plan.gain().explanation;
  if (c.binned) caption += " Levels are grouped into bins of about equal count.";
  if (c.curves.empty()) page.notice("There are too few usable trials for a curve of " + people + ".");
  page.figure({"curves", caption, 3, curve_panels(observers, plan)});
}

void add_traces(const Comparison& c, Page& page) {
  std::map<std::pair<std::string, Value>, Panel> panels;
  const std::string step = c.sample.plan.column_of(step_quantity);
  using Traced = std::vector<std::pair<const Observation*, const Trace*>>;
  const auto add = [&](const std::string& name, std::size_t colour, const Traced& traced) {
    std::map<std::pair<std::string, Value>, std::vector<std::pair<const Trace*, double>>> cells;
    for (const auto& [trial, trace] : traced) {
      const Value x = trial->values.contains(c.sample.plan.x) ? trial->values.at(c.sample.plan.x) : Value("");
      const double sign =
          c.sample.plan.x != step && quantity_of(c.sample.plan, *trial, step_quantity).value_or(0) < 0 ? -1
                                                                                                       : 1;
      if (trace->rejected.empty()) cells[{panel_of(c.sample.plan, *trial), x}].emplace_back(trace, sign);
    }
    for (const auto& [where, members] : cells) {
      Panel& panel =
          panels
              .try_emplace(
                  where, Panel{fmt::format("{} {} = {}", where.first, c.sample.plan.x, to_text(where.second)),
                               "time from onset (ms)", "vergence (arcmin)"})
              .first->second;
      Series& series =
          panel.series.emplace_back(mean_trace(members, 1000 / c.sample.study.apparatus().rig.frame_hz()));
      series.name = name;
      series.colour = colour;
    }
  };
  Traced of_people;
  for (const Participant& person : c.sample.people) {
    for (std::size_t i = 0; i < person.traces.size(); ++i) {
      of_people.emplace_back(&person.trials[i], &person.traces[i]);
    }
  }
  add(group_name(c.sample), 0, of_people);
  const bool tracked = !panels.empty();
  for (std::size_t colour = 1; const ModelResult& model : c.models) {
    Traced of_model;
    for (std::size_t p = 0; p < c.people.size(); ++p) {
      const std::vector<Trace>& traces = model.held_out[p].traces;
      for (std::size_t i = 0; i < traces.size(); ++i) {
        of_model.emplace_back(c.trials[p].trials[i], &traces[i]);
      }
    }
    add(model.readable_label, colour++, of_model);
  }
  if (panels.size() > 24) return;
  Figure figure{
      "traces",
      fmt::format("Mean vergence over trials, with 95% bands. Far steps are turned over to join near ones.{}",
                  tracked ? "" : " No gaze was stored for " + group_name(c.sample) + "."),
      3,
      {}};
  Range range{0, 0};
  for (auto& entry : panels) {
    for (const Series& series : entry.second.series) {
      for (const Series::Point& point : series.data) {
        range = {std::min(range.low, point.interval->low), std::max(range.high, point.interval->high)};
      }
    }
    figure.panels.push_back(std::move(entry.second));
  }
  for (Panel& panel : figure.panels) panel.y_range = range;
  page.figure(std::move(figure));
}

// Each person's lead over their own blind reference.
void add_people(const Comparison& c, Page& page) {
  Panel panel{.x_label = "participant", .y_label = "log likelihood above blind"};
  for (std::size_t m = 0; m <= c.models.size(); ++m) {
    const bool is_model = m < c.models.size();
    Series series{.name = is_model ? c.models[m].readable_label : "descriptive reference",
                  .style = Series::points,
                  .colour = is_model ? m + 1 : 0};
    series.nudge = 0.5 * static_cast<double>(m) / static_cast<double>(c.models.size()) - 0.25;
    for (const PersonScores& person : c.scores) {
      const Eigen::Index column = is_model ? static_cast<Eigen::Index>(m) : person.descriptive();
      series.add(static_cast<double>(series.data.size() + 1),
                 group_score(std::array{&person}, column, person.blind()));
    }
    panel.series.push_back(std::move(series));
  }
  for (std::size_t p = 1; p <= c.people.size() && c.people.size() <= 16; ++p) {
    panel.ticks.emplace_back(std::to_string(p), p);
  }
  page.figure({"people",
               "Each participant's scores per trial, in the order of the table, with 95% intervals.",
               1,
               {panel}});
}

void add_ranking(const Comparison& c, Page& page) {
  page.heading("Which model predicts each trial?");
  page.paragraph(
      "Log likelihood is per trial, on held-out data, in natural units; higher is better. Kappa is agreement "
      "in errors beyond chance, taken within conditions: 0 for independent observers and 1 for identical "
      "ones. The ceilings show how well the data predict themselves.");
  page.table(ranking_rows(c));
  if (c.people.size() > 1) add_people(c, page);
  page.table(person_rows(c));
  page.attach("predictions.csv", "Every trial's prediction", predictions_csv(c));
}

void add_fits(const Comparison& c, Page& page) {
  page.heading("Fitted parameters");
  TextRows of_models{{"Model", "Fitted to", "Parameter", "Value on all trials [95% interval]"}};
  for (const ModelResult& model : c.models) {
    for (std::size_t p = 0; p < c.people.size(); ++p) {
      const std::string person = c.people[p]->label();
      for (const auto& [name, value] : model.held_out[p].chosen) {
        of_models.push_back({model.readable_label, person, name, to_text(value)});
      }
      for (const FittedValue& fitted : model.held_out[p].fitted) {
        of_models.push_back(
            {model.readable_label, person, fitted.name, rounded(fitted.value, fitted.interval)});
      }
    }
  }
  page.table(of_models);
  TextRows rows;
  std::vector<std::string> notes;
  for (const Participant& person : c.sample.people) {
    add_fit_rows(person.label(), person.fits, rows);
    for (const std::string& note : person.fits.notes) {
      notes.push_back(fmt::format("{}: {}.", person.label(), note));
    }
  }
  page.paragraph("The participants' own fits, as `panum fit` gives them:");
  page.table(rows);
  if (!notes.empty()) page.paragraph(join(notes, " "));
}

void add_models(const Comparison& c, Page& page) {
  TextRows rows{{"Model", "What it sensed", "Parameters that were not fitted"}};
  for (const ModelResult& model : c.models) {
    const HeldOut& first = model.held_out.front();
    Values params = first.session.params;
    if (params.empty()) continue;
    const std::string senses = to_text(params.at("senses"));
    for (const char* name : {"senses", "observer_number"}) params.erase(name);
    for (const FittedValue& fitted : first.fitted) params.erase(fitted.name);
    for (const auto& chosen : first.chosen) params.erase(chosen.first);
    rows.push_back({model.name(), senses, to_text(params)});
  }
  page.table(rows);
}

}  // namespace

Page comparison_page(const Comparison& c) {
  Page page(c.sample.study.design().title);
  page.finding(finding_of(c));
  for (const std::string& notice : c.sample.notices) page.notice(notice);
  page.heading("Curves");
  add_curves(c, page);
  add_traces(c, page);
  if (!c.people.empty()) add_ranking(c, page);
  add_fits(c, page);
  add_sample_sections(c.sample, analysis_methods(c), page);
  if (!c.people.empty()) add_models(c, page);
  return page;
}

}  // namespace panum
