#include "sessions/fit.hpp"

#include <tbb/parallel_for.h>

#include "sessions/dataset.hpp"
#include "sessions/lab/run.hpp"
#include "sessions/store/queries.hpp"
#include "stimuli/base/files.hpp"
#include "stimuli/base/table.hpp"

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

std::vector<SessionFits> fit_sessions(const std::filesystem::path& file, const Progress& progress) {
  const Database database(file);
  StoredStudies stored(database);
  std::vector<SessionFits> sessions;
  std::vector<Study> studies;
  for (Session& session : read_sessions(database)) {
    studies.push_back(stored.of(session));
    sessions.push_back({std::move(session), 0, {}});
  }
  std::atomic<std::size_t> done = 0;
  tbb::parallel_for(std::size_t{0}, sessions.size(), [&](std::size_t i) {
    const Database own(file);
    const Session& session = sessions[i].session;
    const Dataset dataset = read_dataset(own, session, studies[i]);
    AnalysisPlan plan = studies[i].analysis_plan();
    plan.known_nonius_points = session.yoked_to.has_value();
    Fits& fits = sessions[i].fits = fit_observer(dataset.trials, plan, session.ipd_mm);
    sessions[i].trials = dataset.trials.size();
    for (const auto& [reason, trials] : dataset.excluded) {
      fits.notes.push_back(fmt::format("{} left out as {}", trials.size(), reason));
    }
    if (fits.values.empty() && fits.notes.empty()) {
      fits.notes.emplace_back("there is no response or measure to fit");
    }
    if (studies[i].experiment().track && !session.yoked_to) {
      add_tracks(replay_schedule(own, session, studies[i]), studies[i].experiment(), fits);
    }
    progress("fitting sessions", ++done, sessions.size());
  });
  return sessions;
}

PsychometricFit fit_table(const std::filesystem::path& file, const CountColumns& columns,
                          const PsychometricOptions& options) {
  const Table table = read_table(read_file(file, Table::max_bytes), file.string());
  const std::size_t x = table.column(columns.x);
  const std::size_t successes = table.column(columns.successes);
  const auto trials = columns.trials.empty() ? std::nullopt : std::optional(table.column(columns.trials));
  const auto count = [&](const Row& row, std::size_t column, double most) {
    return at_place(table.place(row, column), [&] {
      const Value value = row.cells[column].number ? *row.cells[column].number : row.cells[column].value();
      const bool* flag = std::get_if<bool>(&value);
      return std::get<double>(Parameter::whole("a count", Parameter::required, 0, most, "")
                                  .checked(flag != nullptr ? Value(*flag ? 1.0 : 0.0) : value));
    });
  };
  std::vector<Level> levels;
  for (const Row& row : table.rows) {
    const double total = trials ? count(row, *trials, 1e7) : 1;
    levels.push_back({table.number(row, x), count(row, successes, total), total});
  }
  PsychometricFit fit = fit_psychometric(std::move(levels), options);
  if (!fit.failure.empty()) refuse("{}: {}", file.string(), fit.failure);
  return fit;
}

}  // namespace panum
