#include "sessions/analysis/table_fit.hpp"

#include <algorithm>
#include <set>
#include "sessions/analysis/fits.hpp"
#include "sessions/exchange/condition_columns.hpp"
#include "sessions/exchange/row_kinds.hpp"
#include "sessions/statistics/guess_rate.hpp"
#include "stimuli/base/text.hpp"

namespace panum {

namespace {

double count_in(const Table& table, const Row& row, std::size_t column, double most) {
  return at_place(table.place(row, column), [&] {
    const Cell& cell = table.usable(row, column);
    Value value = cell.value();
    if (const std::optional<bool> score = score_in(cell)) value = *score ? 1.0 : 0.0;
    if (cell.number) value = *cell.number;
    return std::get<double>(Parameter::whole("a count", Parameter::required, 0, most, "").checked(value));
  });
}

Level level_in(const Table& table, const Row& row, const TableFitRequest& request) {
  const double trials = request.trials.empty() ? 1 : count_in(table, row, table.column(request.trials), 1e7);
  return {.x = table.number(row, table.column(request.x)),
          .successes = count_in(table, row, table.column(request.successes), trials),
          .trials = trials};
}

// The rows that have a result, under their observer's ID.
std::map<std::string, Rows> rows_by_observer(const Table& table, const TableFitRequest& request,
                                             std::vector<std::string>& notes) {
  const std::size_t successes = table.column(request.successes);
  const auto statuses = table.find("trial_id") ? table.find("status") : std::nullopt;
  const MissedResponses missed(table, request.successes);
  std::vector<std::string> conditions = request.by;
  conditions.push_back(request.x);
  const PracticeRows practice(table, conditions);
  const auto ids = std::ranges::find_if(table.columns, is_id_column);
  std::map<std::string, Rows> observers;
  std::map<std::string, std::string> first_spelling;
  std::size_t left_out = 0;
  for (const Row& row : table.rows) {
    const Cell& result = row.cells[successes];
    const bool has_result = !result.is_missing() && result.text != "None" && !missed.has(row);
    const bool is_set_aside = statuses ? row.cells[*statuses].text != "ok" : practice.has(row);
    if (!has_result || is_set_aside) {
      ++left_out;
      continue;
    }
    const std::string id = ids == table.columns.end() ? "" : row.cells[table.column(*ids)].text;
    observers[first_spelling.emplace(folded(id), id).first->second].push_back(&row);
  }
  if (left_out > 0) {
    notes.push_back(fmt::format("left out {} with no result, or {}", count_of(left_out, "row"),
                                statuses ? "a status other than ok" : "of practice"));
  }
  if (observers.empty()) refuse("{}: no row has a result", table.file_name);
  return observers;
}

std::vector<std::size_t> columns_apart(const Table& table, const std::map<std::string, Rows>& observers,
                                       const TableFitRequest& request, std::vector<std::string>& notes) {
  std::vector<std::size_t> apart;
  if (request.by == std::vector<std::string>{"none"}) return apart;
  for (const std::string& name : request.by) apart.push_back(table.column(name));
  if (!apart.empty()) return apart;
  ConditionSearch search{.x = table.column(request.x), .rows_are_trials = request.trials.empty()};
  if (search.rows_are_trials) search.result = table.column(request.successes);
  for (const auto& entry : observers) search.sessions.push_back(entry.second);
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    const bool is_a_count = column == table.column(request.successes) || column == table.find(request.trials);
    if (!is_a_count) search.candidates.push_back(column);
  }
  const ConditionColumns found = find_condition_columns(table, search);
  for (const std::size_t column : found.doubtful)
    notes.push_back(fmt::format("this pools over {}; --by keeps conditions apart", table.columns[column]));
  return found.apart;
}

}  // namespace

std::vector<TableFit> fit_table(const TableFitRequest& request) {
  const Table table = read_table(read_file(request.file, Table::max_bytes), request.file.string());
  if (const auto complaint = table.summary_row()) throw InputError(*complaint);
  std::vector<std::string> notes = table.notes;
  const std::map<std::string, Rows> observers = rows_by_observer(table, request, notes);
  const std::vector<std::size_t> apart = columns_apart(table, observers, request, notes);
  std::vector<TableFit> fits;
  for (const auto& [observer, rows] : observers) {
    std::map<Values, std::vector<Level>> conditions;
    for (const Row* row : rows) {
      Values condition;
      for (const std::size_t column : apart)
        condition[table.columns[column]] = condition_value(row->cells[column]);
      conditions[condition].push_back(level_in(table, *row, request));
    }
    for (const auto& [condition, levels] : conditions) {
      PsychometricFit fit = fit_psychometric(levels, request.options);
      const bool knows_guess = request.options.guess || request.fits_guess || falls_to_nearly_zero(levels);
      if (fit.failure.empty() && !knows_guess) fit.failure = guess_request;
      fits.push_back({.observer = observers.size() > 1 ? observer : "",
                      .condition = to_text(condition),
                      .fit = std::move(fit)});
    }
  }
  if (std::ranges::none_of(fits, [](const TableFit& one) { return one.fit.failure.empty(); })) {
    refuse("{}: {}{}", request.file.string(), fits.front().fit.failure,
           apart.empty() ? "" : " (conditions were kept apart; --by none pools them)");
  }
  std::ranges::move(notes, std::back_inserter(fits.front().fit.warnings));
  return fits;
}

Json to_json(const std::vector<TableFit>& fits) {
  Json all = Json::array();
  for (const auto& [observer, condition, fit] : fits) {
    Json& entry = all.emplace_back(Json{{"warnings", fit.warnings}});
    if (fits.size() > 1) entry.update({{"observer", observer}, {"condition", condition}});
    if (!fit.failure.empty()) {
      entry["failure"] = fit.failure;
      continue;
    }
    entry.update({{"lapse", fit.curve.lapse},
                  {"guess", fit.curve.guess},
                  {"eta", fit.eta},
                  {"trials", fit.trials},
                  {"deviance", fit.deviance},
                  {"deviance_p", fit.deviance_p}});
    put_estimate(entry, "threshold", fit.threshold);
    put_estimate(entry, "width", fit.width);
  }
  return fits.size() == 1 ? all.front() : Json{{"observers", all}};
}

}  // namespace panum
