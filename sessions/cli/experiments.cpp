// Commands for choosing, checking and running an experiment.
#include "paradigms/checks/audit.hpp"

#include <fmt/ranges.h>
#include "paradigms/checks/survey.hpp"
#include "sessions/app/app.hpp"
#include "sessions/benchmark/new_study.hpp"
#include "sessions/cli/arguments.hpp"
#include "sessions/lab/check.hpp"
#include "sessions/lab/readiness.hpp"
#include "sessions/lab/run.hpp"
#include "sessions/lab/show.hpp"
#include "sessions/showcase/demo.hpp"
#include "sessions/showcase/layer_examples.hpp"
#include "sessions/showcase/reference.hpp"
#include "sessions/store/overview.hpp"
#include "stimuli/base/io/consent.hpp"
#include "stimuli/base/io/files.hpp"
#include "stimuli/base/json.hpp"
#include "stimuli/base/platform/system.hpp"
#include "stimuli/base/text.hpp"

namespace panum::command {
namespace {

RunOptions run_options(const Arguments& a, const std::string& database) {
  return {.database = database,
          .participant = a.participant,
          .seed = a.seed,
          .timing = a.unverified_timing ? Timing::unverified : Timing::verified,
          .tell = tell,
          .about = a.about,
          .lacks_ipd = !a.ipd_mm,
          .ask = ask,
          .is_attended = is_at_terminal(),
          .remote = remote_console() ? &*remote_console() : nullptr};
}

int report_sitting(bool finished, const std::string& database) {
  if (finished) fmt::print("finished; the data are in {}\n", database);
  if (!finished) {
    tell(fmt::format("stopped. Every finished trial is saved; continue with `panum resume {}`", database));
  }
  return finished ? 0 : 1;
}

int list_sessions(const Arguments& a) {
  const std::vector<SessionOverview> overview = overview_of(a.subject);
  if (a.json) return print_json(to_json(overview));
  TextRows rows{{"Session", "Observer", "Experiment", "Began (UTC)", "Eyes (mm)", "Usable trials", "State"}};
  for (const SessionOverview& one : overview) {
    const Session& session = one.session;
    rows.push_back({session.id, session.label(), one.experiment, one.started_utc,
                    session.known_ipd_mm() ? to_text(Value(session.ipd_mm)) : "unknown",
                    std::to_string(one.trials), one.state});
  }
  fmt::print("{}", aligned(rows));
  return 0;
}

}  // namespace

int demo(const Arguments& /*arguments*/) {
  const std::filesystem::path report = run_demo(tell, show_progress);
  fmt::print("Open {} in a browser.\nTo design and run a study of your own there, type: {} app my-study\n",
             report.string(), shell_word(this_program().string()));
  return 0;
}

int app(const Arguments& a) {
  const AppRequest request{
      .folder = a.subject.empty() ? "." : a.subject, .port = a.port, .opens_browser = !a.no_browser};
  serve_app(request, a.registry, [](const std::string& address) {
    fmt::print("{}\n", address);
    std::fflush(stdout);
    tell("Open that address in a browser. Ctrl-C ends the app, and any session goes on.");
  });
}

int schema(const Arguments& a) {
  fmt::print("{}\n", file_schema(a.registry, a.subject.empty() ? "experiment" : a.subject).dump(1));
  return 0;
}

int list(const Arguments& a) {
  if (!a.subject.empty()) return list_sessions(a);
  Json entries;
  for (const auto& row : catalogue(a.registry)) {
    entries[row[0] + "s"].push_back({{"name", row[1]}, {"about", row[2]}});
  }
  fmt::print("{}", a.json ? entries.dump() + "\n" : aligned(catalogue(a.registry)));
  return 0;
}

int reference(const Arguments& a) {
  if (!a.out.empty()) write_layer_pictures(a.out, a.overwrite);
  fmt::print("{}", panum::reference(a.registry, a.subject));
  return 0;
}

int init(const Arguments& a) {
  if (std::ranges::contains(shipped_studies(), a.subject)) {
    const std::filesystem::path folder = std::filesystem::path(a.out) / a.subject;
    copy_shipped_study(a.subject, folder);
    fmt::print("{}\n", folder.string());
    return 0;
  }
  for (const auto& path :
       copy_shipped(a.subject, std::filesystem::path(a.out) / (a.subject + ".toml"), a.overwrite)) {
    fmt::print("{}\n", path.string());
  }
  return 0;
}

int check(const Arguments& a) {
  const Study study = a.study().open();
  const Experiment& experiment = study.experiment();
  const CheckResult found =
      check_study(study, {.seed = a.seed.value_or(1), .audits = !a.no_audit}, a.registry, show_progress);
  if (a.json) {
    print_json(to_json(found));
  } else {
    fmt::print("{}: {}{} in {}, about {:.0f} min, on {} ({:.1f} px/deg)\n", experiment.title(),
               experiment.is_adaptive() ? "about " : "", count_of(found.survey.trials, "trial"),
               count_of(experiment.conditions.size(), "condition"), std::ceil(found.survey.minutes),
               study.apparatus().rig.name, study.apparatus().viewing.px_per_deg());
    if (!found.procedure.empty()) fmt::print("{}\n", found.procedure);
    for (const std::string& warning : found.warnings) fmt::print("warning: {}\n", warning);
    if (found.audit) fmt::print("{}\n", found.audit->describe());
  }
  std::fflush(stdout);
  require_possible(study, found.survey);
  return 0;
}

int preview(const Arguments& a) {
  PreviewRequest request = a.preview;
  request.overwrite = a.overwrite;
  const Preview made = is_database(a.subject)
                           ? preview_stored(a.subject, a.participant.value_or(""), request)
                           : preview_experiment(a.study().open(), a.seed.value_or(1), request);
  if (a.json) return print_json(to_json(made));
  const std::string factors = to_brief_text(values_of(Json::parse(made.trial.factors)));
  fmt::print("trial {}, phase {}{}{}\n{}\n", request.trial, made.phase, factors.empty() ? "" : ": ", factors,
             join(made.files, "\n"));
  return 0;
}

int render(const Arguments& a) {
  RenderRequest request = a.rendering;
  request.study = a.study();
  request.seed = a.seed.value_or(1);
  const StimulusSet set(request);
  for (const std::string& note : set.notes()) tell("note: " + note);
  const std::vector<std::filesystem::path> files = write_stimuli(set, a.out, a.overwrite, show_progress);
  fmt::print("{} of {} in {}\n{}\n", count_of(set.size(), "trial"), fmt::join(set.shape(), " x "),
             files[0].string(), files[1].string());
  return 0;
}

int show(const Arguments& a) {
  show_trials(a.study(), a.seed.value_or(1), a.preview, tell);
  return 0;
}

int run(const Arguments& a) {
  return report_sitting(run_session(a.study().open(), run_options(a, a.database), a.registry), a.database);
}

int resume(const Arguments& a) {
  if (a.subject.empty()) refuse("name the session's database, as in `panum resume data.db`");
  const std::optional<bool> finished = resume_session(run_options(a, a.subject), a.session);
  if (finished) return report_sitting(*finished, a.subject);
  fmt::print("nothing is left to resume in {}\n", a.subject);
  return 0;
}

int close(const Arguments& a) {
  const std::optional<Session> closed = close_session(run_options(a, a.subject), a.session);
  fmt::print("{}\n", closed
                         ? fmt::format("closed {} of {}; its trials are kept", closed->id, closed->observer)
                         : "no session is unfinished in " + a.subject);
  return 0;
}

int allow(const Arguments& a) {
  agree_to(a.subject);
  fmt::print("files may now run that command in {}\n", std::filesystem::current_path().string());
  return 0;
}

}  // namespace panum::command
