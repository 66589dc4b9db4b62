#include "sessions/analysis/fit.hpp"
#include "sessions/cli/arguments.hpp"
#include "sessions/report/comparison_page.hpp"
#include "sessions/report/plots.hpp"
#include "stimuli/base/json.hpp"

namespace panum::command {
namespace {

Json json_of_range(const Range& range) { return {range.low, range.high}; }

void put(Json& object, const std::string& name, const Estimate& estimate) {
  object[name] = estimate.value;
  object[name + "_ci95"] = json_of_range(estimate.interval());
}

// One object for each condition.
Json json_of_fits(const Fits& fits) {
  Json list = Json::array();
  for (const FittedValue& value : fits.values) {
    if (list.empty() || list.back()["condition"] != value.condition) {
      list.push_back({{"condition", value.condition}});
    }
    list.back()[value.name] = value.value;
    if (value.interval) list.back()[value.name + "_ci95"] = json_of_range(*value.interval);
  }
  return list;
}

void print_fits(const std::vector<SessionFits>& sessions) {
  std::map<std::string, std::size_t> sessions_of;
  std::set<std::string> experiments;
  for (const SessionFits& one : sessions) {
    ++sessions_of[one.session.label()], experiments.insert(one.experiment);
  }
  TextRows rows;
  std::string notes;
  for (const SessionFits& one : sessions) {
    std::string label = one.session.label();
    if (sessions_of[label] > 1) label += ", " + one.session.id;
    if (experiments.size() > 1) label += ", " + one.experiment;
    add_fit_rows(label, one.fits, rows);
    for (const std::string& note : one.fits.notes) notes += fmt::format("note: {}: {}\n", label, note);
  }
  fmt::print("{}{}", rows.size() > 1 ? aligned(rows) : "", notes);
}

Selection selection_of(const Arguments& a) {
  Selection selection = a.selection;
  const auto set = [&](const char* key, const Json& value) {
    selection.analysis.push_back(fmt::format("analysis.{}={}", key, value.dump()));
  };
  if (!a.axes.x.empty()) set("x", a.axes.x);
  if (!a.axes.by.empty()) set("by", a.axes.by);
  if (!a.axes.sigmoid.empty()) set("sigmoid", a.axes.sigmoid);
  if (!a.axes.guess.empty()) set("guess", a.axes.guess);
  if (a.axes.log_x) set("log_x", true);
  return selection;
}

int fit_one_table(const Arguments& a) {
  const auto& t = a.table;
  const PsychometricFit fit =
      fit_table(t.file, {a.axes.x, t.successes, t.trials},
                {a.axes.sigmoid.empty() ? Sigmoid::norm : sigmoid_named(a.axes.sigmoid), a.axes.log_x,
                 a.axes.guess.empty() ? std::nullopt : guess_rate_in(a.axes.guess), t.lapse, true},
                a.axes.guess == "free");
  if (!a.json) {
    Fits fits;
    fits.add("", fit);
    print_fits({{{"", std::string(kind::human), t.file}, "", 0, fits}});
    return 0;
  }
  Json result{{"lapse", fit.curve.lapse}, {"guess", fit.curve.guess}, {"eta", fit.eta},
              {"trials", fit.trials},     {"deviance", fit.deviance}, {"deviance_p", fit.deviance_p},
              {"warnings", fit.warnings}};
  put(result, "threshold", fit.threshold);
  put(result, "width", fit.width);
  fmt::print("{}\n", result.dump());
  return 0;
}

}  // namespace

int fit(const Arguments& a) {
  if (a.subject.empty() == a.table.file.empty()) refuse("give a database, or --table CSV");
  if (a.subject.empty()) return fit_one_table(a);
  const std::vector<SessionFits> sessions = fit_sessions(a.subject, selection_of(a), show_progress);
  Json observers = Json::array();
  for (const SessionFits& one : sessions) {
    observers.push_back({{"session", one.session.id},
                         {"observer", one.session.observer},
                         {"kind", one.session.kind},
                         {"experiment", one.experiment},
                         {"trials", one.trials},
                         {"fits", json_of_fits(one.fits)},
                         {"notes", one.fits.notes}});
  }
  a.json ? fmt::print("{}\n", Json{{"observers", observers}}.dump()) : print_fits(sessions);
  return 0;
}

int compare(const Arguments& a) {
  Page::require_free(a.out, a.overwrite);
  CompareRequest request = a.comparing;
  request.files.assign(a.files.begin(), a.files.end());
  request.selection = selection_of(a);
  request.models = a.models;
  request.seed = a.seed.value_or(1);
  const Comparison c = panum::compare(request, show_progress);
  comparison_page(c).save(a.out);
  if (!a.json) {
    for (const std::string& notice : c.notices) tell("note: " + notice);
    fmt::print("{}\n\n{}\n{}\n", finding_of(c), aligned(ranking_rows(c)), a.out);
    return 0;
  }
  Json result{{"finding", finding_of(c)},
              {"notices", c.notices},
              {"participants", c.people.size()},
              {"ranking", Json::array()},
              {"ceilings", Json::array()}};
  if (c.chance) result["chance_loglik_per_trial"] = c.chance->value;
  for (const ModelResult* model : c.ranking()) {
    Json& entry =
        result["ranking"].emplace_back(Json{{"model", model->label}, {"kind", model->session.kind}});
    put(entry, "loglik_per_trial", model->log_likelihood);
    put(entry, "behind_best", model->behind_best);
    if (model->kappa) put(entry, "kappa", *model->kappa);
    for (std::size_t p = 0; p < c.people.size() && !model->fitted[p].empty(); ++p) {
      entry["fitted"].push_back(
          {{"observer", c.people[p].sessions[0].observer}, {"values", json_of(model->fitted[p])}});
    }
  }
  for (const Ceiling& ceiling : c.ceilings) {
    Json& entry = result["ceilings"].emplace_back(Json{{"name", ceiling.name}});
    put(entry, "loglik_per_trial", ceiling.log_likelihood);
    if (ceiling.kappa) put(entry, "kappa", *ceiling.kappa);
  }
  fmt::print("{}\n", result.dump());
  return 0;
}

int power(const Arguments& a) {
  const Study study = Study::from_files(a.subject, a.overrides, a.rig, a.ipd_mm);
  if (!a.out.empty()) Page::require_free(a.out, a.overwrite);
  PowerRequest request = a.power;
  request.models = a.models.empty() ? study.experiment().analysis.models : a.models;
  request.seed = a.seed.value_or(1);
  const Power found = estimate_power(study, request, show_progress);
  if (!a.out.empty()) power_page(study, request, found).save(a.out);
  Json result{{"wins", Json::array()}, {"recovery", Json::array()}};
  for (const Power::Wins& w : found.wins) {
    result["wins"].push_back({{"model", w.truth},
                              {"trials", w.trials},
                              {"participants", w.participants},
                              {"ranked_first", w.share.value},
                              {"ranked_first_ci95", json_of_range(w.share.interval())}});
  }
  for (const Power::Recovery& r : found.recovery) {
    result["recovery"].push_back({{"model", r.truth},
                                  {"trials", r.trials},
                                  {"condition", r.condition},
                                  {"parameter", r.parameter},
                                  {"fits", r.fits},
                                  {"mean", r.mean},
                                  {"sd", r.sd},
                                  {"true", r.true_value ? Json(*r.true_value) : Json()},
                                  {"coverage", r.coverage ? Json(*r.coverage) : Json()}});
  }
  fmt::print("{}", a.json ? result.dump() + "\n"
                          : (found.wins.empty() ? "" : aligned(found.win_rows()) + "\n") +
                                aligned(found.recovery_rows()));
  return 0;
}

}  // namespace panum::command
