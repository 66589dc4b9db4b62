// Commands that move data in and out.
#include "sessions/cli/arguments.hpp"
#include "sessions/exchange/import_gaze.hpp"
#include "sessions/store/participant_ids.hpp"
#include "sessions/store/queries.hpp"
#include "sessions/store/store.hpp"
#include "stimuli/base/text.hpp"

namespace panum::command {

int export_data(const Arguments& a) {
  ExportOptions options = a.exporting;
  options.style = {a.separator == "tab" ? '\t' : a.separator[0], a.decimal[0], ""};
  options.overwrite = a.overwrite;
  const Exported done = export_database(a.subject, a.out, options, show_progress);
  for (const auto& name : done.files) fmt::print("{}\n", (a.out / name).string());
  for (const std::string& warning : done.warnings) tell("warning: " + warning);
  return 0;
}

int import_data(const Arguments& a) {
  ColumnMapping mapping = a.mapping;
  mapping.ipd_mm = a.ipd_mm;
  const bool is_by_messages = !a.marked_by.onset.empty();
  const bool is_gaze = !is_by_messages && is_recording(a.subject);
  Imported done;
  if (is_by_messages) {
    done = import_by_messages(a.subject, a.marked_by, mapping, a.database);
  } else if (is_gaze) {
    done = import_gaze(a.subject, a.messages, a.database, mapping.supersede);
  } else {
    done = import_trials(a.subject, mapping, a.database);
  }
  std::string line = fmt::format("{} {} in {}", is_gaze ? "attached gaze to" : "imported",
                                 count_of(done.trials, "trial"), count_of(done.sessions, "session"));
  if (done.skipped > 0) {
    line += is_gaze ? fmt::format("; {} had gaze already", done.skipped)
                    : fmt::format("; {} there already", count_of(done.skipped, "session"));
  }
  if (done.superseded > 0) {
    line += fmt::format("; this supersedes {}{}, which the file keeps", is_gaze ? "the earlier gaze of " : "",
                        count_of(done.superseded, is_gaze ? "trial" : "earlier session"));
  }
  fmt::print("{}\n", line);
  for (const std::string& note : done.notes) tell("note: " + note);
  if (done.uncovered > 0) {
    tell(fmt::format("warning: the recording lacks markers or samples for {}",
                     count_of(done.uncovered, "trial")));
  }
  return 0;
}

int merge(const Arguments& a) {
  fmt::print("added {} to {}\n", count_of(merge_files({a.files.begin(), a.files.end()}, a.database), "row"),
             a.database);
  for (const std::string& line : lookalike_ids(read_current_sessions(Database(a.database)))) {
    tell("warning: " + line);
  }
  return 0;
}

}  // namespace panum::command
