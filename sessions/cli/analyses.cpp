#include "sessions/analysis/fit.hpp"
#include "sessions/analysis/table_fit.hpp"
#include "sessions/cli/arguments.hpp"
#include "sessions/report/comparison_page.hpp"
#include "sessions/report/comparison_text.hpp"
#include "sessions/report/plots.hpp"
#include "sessions/report/power_page.hpp"
#include "stimuli/base/json.hpp"

namespace panum::command {
namespace {

void print_fits(const std::vector<SessionFits>& sessions) {
  std::map<std::string, std::size_t> sessions_of;
  std::set<std::string> experiments;
  for (const SessionFits& one : sessions) {
    ++sessions_of[one.session.label()];
    experiments.insert(one.experiment);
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
  const PsychometricOptions options{
      .sigmoid = a.axes.sigmoid.empty() ? Sigmoid::norm : sigmoid_named(a.axes.sigmoid),
      .log_x = a.axes.log_x,
      .guess = a.axes.guess.empty() ? std::nullopt : guess_rate_in(a.axes.guess),
      .lapse = a.table.lapse};
  const std::vector<TableFit> found = fit_table({.file = a.table.file,
                                                 .x = a.axes.x,
                                                 .successes = a.table.successes,
                                                 .trials = a.table.trials,
                                                 .by = a.axes.by,
                                                 .options = options,
                                                 .fits_guess = a.axes.guess == "free"});
  if (a.json) return print_json(to_json(found));
  std::vector<SessionFits> observers;
  for (const TableFit& one : found) {
    const std::string name = one.observer.empty() ? a.table.file : one.observer;
    if (observers.empty() || observers.back().session.observer != name)
      observers.push_back({.session = {.kind = std::string(kind::human), .observer = name}});
    observers.back().fits.add(one.condition, one.fit);
  }
  print_fits(observers);
  return 0;
}

}  // namespace

int fit(const Arguments& a) {
  if (a.subject.empty() == a.table.file.empty()) refuse("give a database, or --table CSV");
  if (a.subject.empty()) return fit_one_table(a);
  const std::vector<SessionFits> sessions =
      fit_sessions({.file = a.subject, .selection = selection_of(a)}, a.registry, show_progress);
  if (a.json) return print_json(to_json(sessions));
  print_fits(sessions);
  return 0;
}

int compare(const Arguments& a) {
  Page::require_free(a.out, a.overwrite);
  CompareRequest request = a.comparing;
  request.files.assign(a.files.begin(), a.files.end());
  request.selection = selection_of(a);
  request.models = a.models;
  request.seed = a.seed.value_or(1);
  const Comparison comparison = panum::compare(request, a.registry, show_progress);
  comparison_page(comparison).save(a.out);
  if (a.json) return print_json(to_json(comparison));
  for (const std::string& notice : comparison.sample.notices) tell("note: " + notice);
  fmt::print("{}\n\n{}\n{}\n", finding_of(comparison), aligned(ranking_rows(comparison)), a.out);
  return 0;
}

int power(const Arguments& a) {
  const Study study = a.study().open();
  if (!a.out.empty()) Page::require_free(a.out, a.overwrite);
  PowerRequest request = a.power;
  request.models = a.models;
  request.fit = a.comparing.fit;
  request.showings = a.comparing.showings;
  request.seed = a.seed.value_or(1);
  const Power found = estimate_power(study, request, a.registry, show_progress);
  if (!a.out.empty()) power_page(study, request, found).save(a.out);
  if (a.json) return print_json(to_json(found));
  if (!found.studies.empty()) fmt::print("{}\n\n{}\n", finding_of(found), aligned(study_rows(found)));
  fmt::print("{}", aligned(recovery_rows(found)));
  return 0;
}

}  // namespace panum::command
