// `panum fit --table`.
#pragma once

#include <filesystem>
#include "sessions/analysis/group_fit.hpp"
#include "stimuli/base/json.hpp"

namespace panum {

struct TableFitRequest {
  std::filesystem::path file;
  /// Columns. Without `trials`, each row is one trial.
  std::string x, successes, trials;
  /// By default, one with a name such as `subject`.
  std::string participant;
  /// For a report, as in an experiment's analysis.
  std::string y, where, method, curve, start;
  /// By default, those that look like conditions. `none` alone pools them all.
  std::vector<std::string> by;
  PsychometricOptions options;
  /// Without this or a guess rate, the data must show the curve's foot.
  bool fits_guess = false;
};

struct TableFit {
  /// Each is empty if the table has only one.
  std::string observer, condition;
  PsychometricFit fit;
};

/// One for each observer and condition. Refuses, with the reason, data that give no fit at all. Rows with no
/// result are left out, as are those of a Panum export whose status is not ok.
std::vector<TableFit> fit_table(const TableFitRequest& request);
struct TableTrials {
  std::vector<PersonTrials> people;
  AnalysisPlan plan;
  std::vector<std::string> notes;
};
/// The same rows, for a report.
TableTrials read_table_trials(const TableFitRequest& request);

/// A single fit stands alone, and several are listed under "observers".
Json to_json(const std::vector<TableFit>& fits);

}  // namespace panum
