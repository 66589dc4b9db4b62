#include "sessions/report/comparison_page.hpp"

#include "sessions/exchange/pictures.hpp"
#include "sessions/report/plots.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

std::string group_name(const Comparison& c) {
  const std::string& first = c.people[0].sessions[0].observer;
  if (c.people.size() == 1) {
    return c.of_people ? "participant " + first : "a simulated stand-in (" + first + ")";
  }
  return count_of(c.people.size(), c.of_people ? "participant" : "simulated stand-in");
}

void add_curves(const Comparison& c, Page& page) {
  std::vector<NamedCurves> observers{{group_name(c), 0, c.curves}};
  for (const ModelResult& model : c.models) {
    observers.push_back({model.name(), observers.size(), model.curves});
  }
  std::string caption = fmt::format(
      "Curves of {} and of each model on the same trials, with 95% intervals. Points are set slightly apart "
      "along x.",
      group_name(c));
  if (c.plan.score == AnalysisPlan::Score::gain) {
    caption += " " + c.plan.gain().explanation;
  }
  if (c.binned) caption += " Levels are grouped into bins of about equal count.";
  if (c.curves.empty()) page.notice("There are too few usable trials for a curve of " + group_name(c) + ".");
  page.figure({"curves", caption, 3, curve_panels(observers, c.plan)});
}

void add_traces(const Comparison& c, Page& page) {
  std::map<std::pair<std::string, Value>, Panel> panels;
  const std::string step = c.plan.column_of(step_quantity);
  const auto add = [&](const std::string& name, std::size_t colour, const Observations& trials,
                       const std::vector<Trace>& traces) {
    std::map<std::pair<std::string, Value>, std::vector<std::pair<const Trace*, double>>> cells;
    for (std::size_t i = 0; i < traces.size(); ++i) {
      const auto x = trials[i].values.find(c.plan.x);
      const double sign =
          c.plan.x != step && quantity_of(c.plan, trials[i], step_quantity).value_or(0) < 0 ? -1 : 1;
      if (traces[i].rejected.empty()) {
        cells[{panel_of(c.plan, trials[i]), x == trials[i].values.end() ? Value("") : x->second}]
            .emplace_back(&traces[i], sign);
      }
    }
    for (const auto& [where, members] : cells) {
      Panel& panel =
          panels
              .try_emplace(where,
                           Panel{fmt::format("{} {} = {}", where.first, c.plan.x, to_text(where.second)),
                                 "time from onset (ms)", "vergence (arcmin)"})
              .first->second;
      Series& series =
          panel.series.emplace_back(mean_trace(members, 1000 / c.study.apparatus().rig.frame_hz()));
      series.name = name;
      series.colour = colour;
    }
  };
  Observations trials;
  std::vector<Trace> traces;
  for (const Participant& person : c.people) {
    trials.insert(trials.end(), person.trials.begin(), person.trials.end());
    traces.insert(traces.end(), person.traces.begin(), person.traces.end());
  }
  add(group_name(c), 0, trials, traces);
  const bool tracked = !panels.empty();
  for (std::size_t m = 0; m < c.models.size(); ++m) {
    add(c.models[m].name(), m + 1, c.models[m].trials, c.models[m].traces);
  }
  if (panels.size() > 24) return;
  Figure figure{
      "traces",
      fmt::format("Mean vergence over trials, with 95% bands. Far steps are turned over to join near ones.{}",
                  tracked ? "" : " No gaze was stored for " + group_name(c) + "."),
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

void add_ranking(const Comparison& c, Page& page) {
  if (!c.chance) return;
  page.heading("Which model predicts each trial?");
  page.paragraph(
      "Log likelihood is per trial, on held-out data, in natural units; higher is better. Kappa is agreement "
      "in errors beyond chance, taken within conditions: 0 for independent observers and 1 for identical "
      "ones. The ceilings show how well the data predict themselves.");
  page.table(ranking_rows(c));
  TextRows fitted{{"Model", "Fitted to", "Best values on all trials"}};
  for (const ModelResult& model : c.models) {
    for (std::size_t p = 0; p < model.fitted.size(); ++p) {
      if (!model.fitted[p].empty()) {
        fitted.push_back({model.label, c.people[p].label(), to_text(model.fitted[p])});
      }
    }
  }
  page.table(fitted);
}

void add_fits(const Comparison& c, Page& page) {
  page.heading("Fitted parameters");
  TextRows rows;
  std::vector<std::string> notes;
  const auto add = [&](const std::string& name, const Fits& fits) {
    add_fit_rows(name, fits, rows);
    for (const std::string& note : fits.notes) notes.push_back(fmt::format("{}: {}.", name, note));
  };
  for (const Participant& person : c.people) add(person.label(), person.fits);
  for (const ModelResult& model : c.models) add(model.name(), model.fits);
  page.table(rows);
  if (!notes.empty()) page.paragraph(join(notes, " "));
}

void add_exclusions(const Comparison& c, Page& page) {
  page.heading("Trials and exclusions");
  TextRows rows{{"Observer", "Used", "Left out, by reason", "Catch trials right"}};
  std::map<Value, std::array<double, 2>> unfused;
  for (const Participant& person : c.people) {
    std::vector<std::string> reasons;
    const auto right = std::ranges::count_if(person.catches, &Observation::is_correct);
    const std::string catches =
        person.catches.empty() ? "" : fmt::format("{} of {}", right, person.catches.size());
    for (const auto& [reason, trials] : person.excluded) {
      reasons.push_back(fmt::format("{} {}", trials.size(), reason));
      for (const Observation& trial : trials) {
        if (reason == name_of(Fate::unfused) && trial.values.contains(c.plan.x)) {
          ++unfused[trial.values.at(c.plan.x)][0];
        }
      }
    }
    std::map<std::string, std::size_t> rejected;
    for (const Observation& trial : person.trials) {
      if (trial.values.contains("gaze_rejected")) ++rejected[to_text(trial.values.at("gaze_rejected"))];
      if (trial.values.contains(c.plan.x)) ++unfused[trial.values.at(c.plan.x)][1];
    }
    for (const auto& [reason, count] : rejected) {
      reasons.push_back(fmt::format("{} {} (from gaze measures only)", count, reason));
    }
    rows.push_back({person.label(), std::to_string(person.trials.size()),
                    reasons.empty() ? "none" : join(reasons, ", "), catches});
  }
  page.table(rows);
  if (std::ranges::none_of(unfused, [](const auto& entry) { return entry.second[0] > 0; })) return;
  TextRows rates{{c.plan.x, "Seen double"}};
  for (const auto& [x, counts] : unfused) {
    rates.push_back({to_text(x), fmt::format("{} of {}", counts[0], counts[0] + counts[1])});
  }
  page.table(rates);
}

void add_sittings(const Comparison& c, Page& page) {
  if (!c.of_people || c.imported) return;
  page.heading("Timing, checks and notes");
  TextRows rows{{"Participant", "Sitting began (UTC)", "Timing", "Clock", "Graphics"}};
  TextRows frames{{"Participant", "Frames", "Late", "Opening checks and notes"}};
  for (const Participant& person : c.people) {
    for (const Sitting& sitting : person.sittings) {
      rows.push_back({person.label(), sitting.started_utc,
                      sitting.overrides.empty()
                          ? fmt::format("{:.2f} Hz, verified", sitting.measured_hz.value_or(0))
                          : "unverified",
                      sitting.clock_source.value_or(""), sitting.gl_renderer.value_or("")});
    }
    frames.push_back({person.label(), std::to_string(person.frames), std::to_string(person.late_frames),
                      person.remarks.empty() ? "none" : join(person.remarks, "; ")});
  }
  page.table(rows);
  page.table(frames);
}

void add_provenance(const Comparison& c, Page& page) {
  page.heading("Provenance");
  TextRows sessions{{"Observer", "Session", "Recorded by"}};
  for (const Participant& person : c.people) {
    for (const Session& session : person.sessions) {
      sessions.push_back({person.label(), session.id, person.sittings.front().build});
    }
  }
  page.table(sessions);
  TextRows models{{"Model", "Following", "What it sensed", "Parameters"}};
  for (const ModelResult& model : c.models) {
    const auto differ = [](const Session& one, const Session& other) { return one.params != other.params; };
    const bool is_same_for_all = std::ranges::adjacent_find(model.sessions, differ) == model.sessions.end();
    for (std::size_t p = 0; p < (is_same_for_all ? 1 : model.sessions.size()); ++p) {
      Values params = model.sessions[p].params;
      const std::string senses = to_text(params.at("senses"));
      params.erase("senses");
      params.erase("observer_number");
      models.push_back(
          {model.name(), is_same_for_all ? "everyone" : c.people[p].label(), senses, to_text(params)});
    }
  }
  page.table(models);
  if (c.imported) return;
  page.paragraph(fmt::format("Experiment {} (content {}), rig {} (content {}).", c.study.experiment().name,
                             hex(c.study.experiment_hash()), c.study.apparatus().rig.name,
                             hex(c.study.rig_hash())));
}

}  // namespace

std::string finding_of(const Comparison& c) {
  if (!c.chance) {
    return fmt::format(
        "The models cannot be ranked, because {} has no response or measure for them to predict.",
        group_name(c));
  }
  const std::vector<const ModelResult*> ranked = c.ranking();
  const ModelResult& best = *ranked.front();
  const std::string figures = fmt::format("{} per trial, against {} for guessing",
                                          rounded(best.log_likelihood.value), rounded(c.chance->value));
  if (best.above_chance.interval().low <= 0) {
    return fmt::format(
        "No model predicts {} reliably better than guessing. The highest held-out log likelihood is that of "
        "{}: {}.",
        group_name(c), best.label, figures);
  }
  std::vector<std::string> tied;
  for (const ModelResult* model : std::span(ranked).subspan(1)) {
    if (!model->behind_best.excludes(0)) tied.push_back(model->label);
  }
  const std::string lead =
      fmt::format("{} predicts {} {}: held-out log likelihood {}.", best.label, group_name(c),
                  ranked.size() > 1 ? "best" : "better than guessing", figures);
  if (!tied.empty()) {
    return fmt::format("{} These data cannot tell it apart from {}.", lead, join(tied, " or "));
  }
  return ranked.size() == 1
             ? lead
             : fmt::format("{} It leads {} by {}.", lead, ranked[1]->label, rounded(ranked[1]->behind_best));
}

TextRows ranking_rows(const Comparison& c) {
  TextRows rows{{"Model", "Log likelihood [95%]", "Behind the best [95%, paired]", "Kappa [95%]"}};
  if (!c.chance) return {};
  const auto kappa = [](const std::optional<Estimate>& value) { return value ? rounded(*value) : "-"; };
  for (const ModelResult* model : c.ranking()) {
    rows.push_back({model->name(), rounded(model->log_likelihood),
                    rows.size() == 1 ? "-" : rounded(model->behind_best), kappa(model->kappa)});
  }
  rows.push_back({"guessing", rounded(c.chance->value), "", ""});
  for (const Ceiling& ceiling : c.ceilings) {
    rows.push_back({"ceiling: " + ceiling.name, rounded(ceiling.log_likelihood), "", kappa(ceiling.kappa)});
  }
  return rows;
}

Page comparison_page(const Comparison& c) {
  Page page(c.study.design().title);
  page.finding(finding_of(c));
  for (const std::string& notice : c.notices) page.notice(notice);
  page.heading("Curves");
  add_curves(c, page);
  add_traces(c, page);
  add_ranking(c, page);
  add_fits(c, page);
  if (!c.imported) {
    page.heading("Stimulus");
    Renderer renderer(c.example.shown, c.study.apparatus());
    try {
      page.picture(stereo_pair_png(*renderer.seen({main_phase(c.example.shown)})),
                   fmt::format("The left and the right eye's image, cropped, in the first usable trial ({}).",
                               to_brief_text(c.example.answer_key.factors)));
    } catch (const InputError& error) {
      page.paragraph(fmt::format("This rig cannot show the stimulus: {}.", error.what()));
    }
  }
  add_exclusions(c, page);
  add_sittings(c, page);
  page.heading("Methods");
  page.paragraph(methods_of(c));
  add_provenance(c, page);
  return page;
}

Json to_json(const Comparison& c) {
  Json result{{"finding", finding_of(c)},
              {"notices", c.notices},
              {"participants", c.people.size()},
              {"ranking", Json::array()},
              {"ceilings", Json::array()}};
  if (c.chance) result["chance_loglik_per_trial"] = c.chance->value;
  for (const ModelResult* model : c.ranking()) {
    Json& entry =
        result["ranking"].emplace_back(Json{{"model", model->label}, {"kind", model->sessions.front().kind}});
    put_estimate(entry, "loglik_per_trial", model->log_likelihood);
    put_estimate(entry, "behind_best", model->behind_best);
    if (model->kappa) put_estimate(entry, "kappa", *model->kappa);
    for (std::size_t p = 0; p < c.people.size() && !model->fitted[p].empty(); ++p) {
      entry["fitted"].push_back(
          {{"observer", c.people[p].sessions[0].observer}, {"values", json_of(model->fitted[p])}});
    }
  }
  for (const Ceiling& ceiling : c.ceilings) {
    Json& entry = result["ceilings"].emplace_back(Json{{"name", ceiling.name}});
    put_estimate(entry, "loglik_per_trial", ceiling.log_likelihood);
    if (ceiling.kappa) put_estimate(entry, "kappa", *ceiling.kappa);
  }
  return result;
}

}  // namespace panum
