// Commands that move data in and out.
#include "sessions/cli/arguments.hpp"
#include "sessions/exchange/import_gaze.hpp"
#include "sessions/store/store.hpp"
#include "stimuli/base/text.hpp"

namespace panum::command {

int export_data(const Arguments& a) {
  ExportOptions options = a.exporting;
  options.style = {a.separator == "tab" ? '\t' : a.separator[0], a.decimal[0], ""};
  options.overwrite = a.overwrite;
  for (const auto& name : export_database(a.subject, a.out, options, show_progress)) {
    fmt::print("{}\n", (a.out / name).string());
  }
  return 0;
}

int import_data(const Arguments& a) {
  if (is_recording(a.subject)) {
    const Imported done = import_gaze(a.subject, a.messages, a.database);
    fmt::print("attached gaze to {} in {}{}\n", count_of(done.trials, "trial"),
               count_of(done.sessions, "session"),
               done.skipped > 0 ? fmt::format("; {} had gaze already", done.skipped) : "");
    if (done.uncovered > 0) {
      tell(fmt::format("warning: the recording lacks markers or samples for {}",
                       count_of(done.uncovered, "trial")));
    }
    return 0;
  }
  ColumnMapping mapping = a.mapping;
  mapping.ipd_mm = a.ipd_mm;
  const Imported done = import_trials(a.subject, mapping, a.database);
  fmt::print("imported {} in {}{}\n", count_of(done.trials, "trial"), count_of(done.sessions, "session"),
             done.skipped > 0 ? fmt::format("; {} there already", count_of(done.skipped, "session")) : "");
  return 0;
}

int merge(const Arguments& a) {
  fmt::print("added {} to {}\n", count_of(merge_files({a.files.begin(), a.files.end()}, a.database), "row"),
             a.database);
  return 0;
}

}  // namespace panum::command
