#include "sessions/analysis/fit.hpp"

#include <tbb/parallel_for.h>

#include <set>

#include "sessions/analysis/dataset.hpp"
#include "sessions/exchange/column_mapping.hpp"
#include "sessions/exchange/row_kinds.hpp"
#include "sessions/lab/run.hpp"
#include "sessions/statistics/guess_rate.hpp"
#include "sessions/store/queries.hpp"
#include "stimuli/base/io/files.hpp"
#include "stimuli/base/io/table.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

void add_tracks(const Schedule& schedule, const Experiment& experiment, Fits& fits) {
  for (std::size_t i = 0; i < schedule.tracks().size(); ++i) {
    const TrackResult result = schedule.tracks()[i]->result();
    const std::string condition =
        experiment.conditions() > 1 ? "track " + to_text(experiment.condition(i)) : "track";
    for (const auto& [name, value] : result.estimates) {
      fits.values.push_back({condition, name, std::get<double>(value), {}});
    }
    for (const std::string& warning : result.warnings) {
      fits.notes.push_back(fmt::format("{}: {}", condition, warning));
    }
  }
}

}  // namespace

std::vector<SessionFits> fit_sessions(const std::filesystem::path& file, const Selection& selection,
                                      const Progress& progress) {
  const std::vector<StoredSession> stored = select_sessions({file}, selection, read_current_sessions);
  std::vector<SessionFits> sessions(stored.size());
  std::atomic<std::size_t> done = 0;
  tbb::parallel_for(std::size_t{0}, sessions.size(), [&](std::size_t i) {
    const Database own(file);
    const Session& session = stored[i].session;
    const Study& study = stored[i].study;
    const Dataset dataset = read_dataset(own, session, study);
    AnalysisPlan plan = study.analysis_plan();
    plan.known_nonius_points = session.yoked_to.has_value();
    sessions[i] = {session, study.experiment().name, dataset.trials.size(),
                   fit_observer(dataset.trials, plan, session.ipd_mm)};
    Fits& fits = sessions[i].fits;
    for (const auto& [reason, trials] : dataset.excluded) {
      fits.notes.push_back(fmt::format("{} left out as {}", trials.size(), reason));
    }
    if (fits.values.empty() && fits.notes.empty()) {
      fits.notes.emplace_back("there is no response or measure to fit");
    }
    if (study.experiment().track && !session.yoked_to && !dataset.trials.empty()) {
      try {
        add_tracks(restore_schedule(own, session, study), study.experiment(), fits);
      } catch (const std::runtime_error& error) {
        // The fits above need only the stored levels and answers.
        fits.notes.push_back(std::string("the tracks' own estimates are left out: ") + error.what());
      }
    }
    progress("fitting sessions", ++done, sessions.size());
  });
  return sessions;
}

PsychometricFit fit_table(const std::filesystem::path& file, const CountColumns& columns,
                          const PsychometricOptions& options, bool fits_guess) {
  const Table table = read_table(read_file(file, Table::max_bytes), file.string());
  if (const auto complaint = table.summary_row()) throw InputError(*complaint);
  const std::size_t x = table.column(columns.x);
  const std::size_t successes = table.column(columns.successes);
  const auto count = [&](const Row& row, std::size_t column, double most) {
    return at_place(table.place(row, column), [&] {
      const Cell& cell = table.usable(row, column);
      const std::optional<bool> score = score_in(cell);
      const Value value = cell.number ? *cell.number : score ? Value(*score ? 1.0 : 0.0) : cell.value();
      return std::get<double>(Parameter::whole("a count", Parameter::required, 0, most, "").checked(value));
    });
  };
  const auto statuses = table.find("trial_id") ? table.find("status") : std::nullopt;
  const MissedResponses missed(table, columns.successes);
  const PracticeRows practice(table, {columns.x});
  const auto ids = std::ranges::find_if(table.columns, is_id_column);
  const auto id_column = static_cast<std::size_t>(ids - table.columns.begin());
  std::set<std::string> observers;
  std::vector<Level> levels;
  for (const Row& row : table.rows) {
    const Cell& result = row.cells[successes];
    const bool has_result = !result.is_missing() && result.text != "None" && !missed.has(row);
    if (!has_result || (statuses ? row.cells[*statuses].text != status::ok : practice.has(row))) continue;
    if (ids != table.columns.end()) observers.insert(row.cells[id_column].text);
    const double total = columns.trials.empty() ? 1 : count(row, table.column(columns.trials), 1e7);
    levels.push_back({table.number(row, x), count(row, successes, total), total});
  }
  const std::size_t left_out = table.rows.size() - levels.size();
  PsychometricFit fit = fit_psychometric(levels, options);
  if (fit.failure.empty() && !options.guess && !fits_guess && !falls_to_nearly_zero(levels)) {
    fit.failure = guess_request;
  }
  fit.warnings.insert(fit.warnings.end(), table.notes.begin(), table.notes.end());
  if (left_out > 0) {
    fit.warnings.push_back(fmt::format("left out {} with no result, or {}", count_of(left_out, "row"),
                                       statuses ? "a status other than ok" : "of practice"));
  }
  if (observers.size() > 1) {
    fit.warnings.push_back(fmt::format("this pools the {} in \"{}\"; `panum import` keeps them apart",
                                       count_of(observers.size(), "observer"), *ids));
  }
  if (!fit.failure.empty()) refuse("{}: {}", file.string(), fit.failure);
  return fit;
}

}  // namespace panum
