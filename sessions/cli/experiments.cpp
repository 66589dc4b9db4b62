// Commands for choosing, checking and running an experiment.
#include "paradigms/checks/audit.hpp"
#include "paradigms/checks/survey.hpp"
#include "sessions/cli/arguments.hpp"
#include "sessions/lab/readiness.hpp"
#include "sessions/lab/run.hpp"
#include "sessions/showcase/demo.hpp"
#include "sessions/showcase/reference.hpp"
#include "sessions/store/overview.hpp"
#include "stimuli/base/io/consent.hpp"
#include "stimuli/base/io/files.hpp"
#include "stimuli/base/json.hpp"
#include "stimuli/base/text.hpp"

namespace panum::command {
namespace {

RunOptions run_options(const Arguments& a, const std::string& database) {
  return {database, a.participant, a.seed, a.unverified_timing ? Timing::unverified : Timing::verified, tell};
}

int report_sitting(bool finished, const std::string& database) {
  if (finished) fmt::print("finished; the data are in {}\n", database);
  if (!finished) {
    tell(fmt::format("stopped. Every finished trial is saved; continue with `panum resume {}`", database));
  }
  return finished ? 0 : 1;
}

int list_sessions(const Arguments& a) {
  Json sessions = Json::array();
  TextRows rows{{"Session", "Observer", "Experiment", "Began (UTC)", "Eyes (mm)", "Usable trials", "State"}};
  for (const SessionOverview& one : overview_of(a.subject)) {
    const Session& session = one.session;
    rows.push_back({session.id, session.label(), one.experiment, one.started_utc,
                    to_text(Value(session.ipd_mm)), std::to_string(one.trials), one.state});
    sessions.push_back({{"session", session.id},
                        {"observer", session.observer},
                        {"kind", session.kind},
                        {"experiment", one.experiment},
                        {"started_utc", one.started_utc},
                        {"ipd_mm", session.ipd_mm},
                        {"trials", one.trials},
                        {"finished", one.finished}});
    if (one.state == "closed" || one.state == "superseded") sessions.back()[one.state] = true;
  }
  fmt::print("{}", a.json ? Json{{"sessions", sessions}}.dump() + "\n" : aligned(rows));
  return 0;
}

}  // namespace

int demo(const Arguments& /*arguments*/) {
  fmt::print("Open {} in a browser.\n", run_demo(tell, show_progress).string());
  return 0;
}

int list(const Arguments& a) {
  if (!a.subject.empty()) return list_sessions(a);
  Json entries;
  for (const auto& row : catalogue()) entries[row[0] + "s"].push_back({{"name", row[1]}, {"about", row[2]}});
  fmt::print("{}", a.json ? entries.dump() + "\n" : aligned(catalogue()));
  return 0;
}

int reference(const Arguments& a) {
  fmt::print("{}", panum::reference(a.subject));
  return 0;
}

int init(const Arguments& a) {
  std::vector<EmbeddedFile> shipped(embedded_experiments().begin(), embedded_experiments().end());
  shipped.insert(shipped.end(), embedded_rigs().begin(), embedded_rigs().end());
  const EmbeddedFile& file = find_named(shipped, a.subject, "experiment or rig");
  const std::filesystem::path path = std::filesystem::path(a.out) / (a.subject + ".toml");
  require_new(path, a.overwrite);
  write_file(path, file.bytes);
  fmt::print("{}\n", path.string());
  return 0;
}

int check(const Arguments& a) {
  const Study study = Study::from_files(a.subject, a.overrides, a.rig, a.ipd_mm);
  const Experiment& experiment = study.experiment();
  const Survey found = survey_for_people(study, Ordering::simulated(a.seed.value_or(1)), show_progress);
  const std::vector<std::string> errors = found.impossible();
  std::vector<std::string> warnings = found.warnings();
  const auto audit = errors.empty() && !a.no_audit ? audit_monocular_cues(study) : std::nullopt;
  if (const double clipped = errors.empty() ? crosstalk_clipping(study) : 0; clipped > 0) {
    warnings.push_back(
        fmt::format("crosstalk cannot be cancelled in up to {:.2g}% of a stimulus's pixels, which clip; "
                    "lower the contrast, or raise the background",
                    100 * clipped));
  }
  if (a.json) {
    Json result{
        {"trials", found.trials}, {"minutes", found.minutes}, {"impossible", errors}, {"warnings", warnings}};
    if (experiment.track) result["procedure"] = experiment.track->describe();
    if (audit) {
      result["monocular"] = {{"accuracy", audit->accuracy},
                             {"chance", audit->chance},
                             {"cue_found", audit->leaks[left_eye] || audit->leaks[right_eye]}};
    }
    fmt::print("{}\n", result.dump());
  } else {
    fmt::print("{}: {}{} in {}, about {:.0f} min, on {} ({:.1f} px/deg)\n", experiment.title(),
               experiment.track ? "about " : "", count_of(found.trials, "trial"),
               count_of(experiment.conditions(), "condition"), std::ceil(found.minutes),
               study.apparatus().rig.name, study.apparatus().viewing.px_per_deg());
    if (experiment.track) fmt::print("{}\n", experiment.track->describe());
    for (const std::string& warning : warnings) fmt::print("warning: {}\n", warning);
    if (audit) fmt::print("{}\n", audit->describe());
  }
  std::fflush(stdout);
  require_possible(study, found);
  return 0;
}

int preview(const Arguments& a) {
  PreviewRequest request = a.preview;
  request.overwrite = a.overwrite;
  const Preview made = is_database(a.subject)
                           ? preview_stored(a.subject, a.participant.value_or(""), request)
                           : preview_experiment(Study::from_files(a.subject, a.overrides, a.rig, a.ipd_mm),
                                                a.seed.value_or(1), request);
  const Json result{{"trial_id", made.trial.id},
                    {"phase", made.phase},
                    {"factors", Json::parse(made.trial.factors)},
                    {"files", made.files}};
  fmt::print("{}\n", a.json
                         ? result.dump()
                         : fmt::format("trial {}, phase {}: {}\n{}", request.trial, made.phase,
                                       to_brief_text(values_of(result["factors"])), join(made.files, "\n")));
  return 0;
}

int run(const Arguments& a) {
  return report_sitting(
      run_session(Study::from_files(a.subject, a.overrides, a.rig, a.ipd_mm), run_options(a, a.database)),
      a.database);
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
