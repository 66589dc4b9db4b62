#include "sessions/exchange/trial_table.hpp"

#include <set>

#include "sessions/store/participant_ids.hpp"
#include "stimuli/base/json.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

// An export puts an apostrophe before text that a spreadsheet would run.
void remove_apostrophes(Table& table) {
  for (Row& row : table.rows) {
    for (Cell& cell : row.cells) {
      if (cell.text.starts_with('\'') && cell.text.find_first_of("=+-@'", 1) == 1) cell.text.erase(0, 1);
    }
  }
}

std::string one_of(const Table& table, const Row& row, const char* column, std::vector<std::string> choices) {
  const Parameter parameter = Parameter::choice(column, Parameter::required, std::move(choices), "");
  const std::size_t index = table.column(column);
  return to_text(at_place(table.place(row, index), [&] { return parameter.checked(row.cells[index].text); }));
}

}  // namespace

TrialTable::TrialTable(Table table, ColumnMapping mapping)
    : table_(std::move(table)),
      mapping_(std::move(mapping)),
      is_export_(is_panum_export(table_)),
      notes_(table_.notes) {
  if (is_export_) {
    remove_apostrophes(table_);
    complete_for_export(table_, mapping_);
  }
  if (mapping_.correct.empty() == mapping_.response.empty()) {
    refuse("name the column of answers with one of --correct and --response");
  }
  if (!mapping_.correct.empty() && !mapping_.answer.empty()) {
    refuse("--answer goes with --response, and not with --correct");
  }
  if (const auto complaint = table_.summary_row()) throw InputError(*complaint);
  refuse_unnamed_people(table_, mapping_);
  for (const std::string& test : mapping_.where) {
    const std::size_t equals = test.find('=');
    if (equals == std::string::npos) refuse("--where {}: write COLUMN=VALUE", test);
    const std::string value = test.substr(equals + 1);
    required_.emplace_back(table_.column(test.substr(0, equals)),
                           folded(to_text(Cell{value, parse_number(value)}.value())));
  }
  std::vector<std::string> conditions = mapping_.by;
  conditions.push_back(x());
  for (const auto& entry : required_) conditions.push_back(table_.columns[entry.first]);
  practice_.emplace(table_, conditions);
  find_sessions();
  find_eye_separations();
  std::vector<Rows> trials;
  Rows everyones;
  for (const TableSession& session : sessions_) {
    trials.push_back(session.trials);
    everyones.insert(everyones.end(), session.trials.begin(), session.trials.end());
  }
  choose_columns(trials);
  find_conditions();
  unify_labels();
  task_.emplace(table_, mapping_, trials);
  if (!mapping_.rt.empty()) rt_units_per_s_ = rt_units_per_s(table_, everyones, mapping_);
  add_notes(everyones);
  const auto has_number = [&](const Row* row) { return cell(*row, x()).number.has_value(); };
  if (x().empty() || std::ranges::none_of(everyones, has_number)) return;
  for (const Row* row : everyones) {
    if (!cell(*row, x()).is_missing()) std::ignore = table_.number(*row, table_.column(x()));
  }
}

void TrialTable::add_notes(const Rows& trials) {
  if (rt_units_per_s_ != 1) notes_.push_back(fmt::format("\"{}\" is read as milliseconds", mapping_.rt));
  if (task_->guess() == "unknown") {
    notes_.emplace_back(
        "the table does not show the proportion correct by chance, which a threshold depends on; give "
        "--guess, "
        "here or to `panum fit`");
  }
  if (is_export_) return;
  const auto practice = std::ranges::count_if(trials, [&](const Row* row) { return practice_->has(*row); });
  if (practice > 0) {
    notes_.push_back(fmt::format("marked as practice, and so not analysed: {}",
                                 count_of(static_cast<std::size_t>(practice), "row")));
  }
  std::vector<std::string> apart;
  std::vector<std::string> pooled;
  for (const std::size_t column : possible_conditions_) {
    (std::ranges::contains(apart_, column) ? apart : pooled).push_back(kept_.at(column));
  }
  if (mapping_.by.empty() && !apart.empty()) {
    notes_.push_back("fits keep these conditions apart, unless --by names others: " + join(apart, ", "));
  }
  if (!pooled.empty()) {
    notes_.push_back("fits pool over these, unless --by names them: " + join(pooled, ", "));
  }
}

// PsychoPy and jsPsych write rows for instructions and breaks too, with a key press and nothing that was
// judged.
bool TrialTable::is_trial(const Row& row) const {
  if (row.cells.size() > 2 &&
      std::ranges::all_of(row.cells.begin() + 1, row.cells.end(), &Cell::is_missing)) {
    refuse("{}: this row has nothing else in it, so it is no trial; delete it", table_.place(row, 0));
  }
  const auto is_met = [&](const auto& test) {
    return folded(to_text(row.cells[test.first].value())) == test.second;
  };
  if (!std::ranges::all_of(required_, is_met)) return false;
  const std::string& judged = mapping_.correct.empty() ? mapping_.answer : mapping_.correct;
  const bool is_judged = !judged.empty() && !cell(row, judged).text.empty();
  // jsPsych gives a trial's level to its fixation too.
  if (is_jspsych(table_) && !judged.empty()) return is_judged;
  return is_export_ || x().empty() || !cell(row, x()).is_missing() ||
         (is_judged && !cell(row, judged).is_missing());
}

std::string TrialTable::participant_of(const Row& row) const {
  if (!mapping_.id.empty()) return mapping_.id;
  if (mapping_.participant.empty()) return std::filesystem::path(table_.file_name).stem().string();
  return cell(row, mapping_.participant).text;
}

void TrialTable::find_sessions() {
  std::map<std::pair<std::string, std::string>, TableSession> found;
  std::set<std::string> people;
  std::vector<std::size_t> others;
  for (const Row& row : table_.rows) {
    const std::string observer = participant_of(row);
    const std::string exported_id = is_export_ ? cell(row, "session").text : "";
    TableSession& session = found[{observer, exported_id}];
    session.all_rows.push_back(&row);
    if (!is_trial(row)) {
      others.push_back(row.number);
      continue;
    }
    if (observer.empty()) {
      refuse("{}: the participant is missing", table_.place(row, table_.column(mapping_.participant)));
    }
    session.observer = observer;
    session.exported_id = exported_id;
    session.kind = is_export_ ? one_of(table_, row, "kind", {"human", "model", "oracle"}) : kind::human;
    session.trials.push_back(&row);
    if (session.kind != kind::human || people.contains(observer)) continue;
    require_distinct_id(observer, people, table_.file_name);
    people.insert(observer);
  }
  for (auto& entry : found) {
    if (!entry.second.trials.empty()) sessions_.push_back(std::move(entry.second));
  }
  // A person's sessions keep the table's order, which their ids do not give.
  std::ranges::sort(sessions_, {}, [](const TableSession& session) {
    return std::tie(session.observer, session.trials.front()->number);
  });
  if (sessions_.empty()) refuse("{} has no row that is a trial; check --x and --where", table_.file_name);
  if (others.empty()) return;
  notes_.push_back(fmt::format(
      "left out as no trial, by --where or for want of a level and a right answer: {}, from row {}",
      count_of(others.size(), "row"), others.front()));
}

// A column ipd_mm that changes within a session is a factor, and says nothing of the person's own eyes.
void TrialTable::find_eye_separations() {
  const std::optional<std::size_t> column = table_.find("ipd_mm");
  const auto has_one_value = [&](const TableSession& session) {
    const Value first = session.trials.front()->cells[*column].value();
    return std::ranges::all_of(session.trials,
                               [&](const Row* row) { return row->cells[*column].value() == first; });
  };
  if (column && std::ranges::all_of(sessions_, has_one_value)) ipd_column_ = column;
  for (TableSession& session : sessions_) {
    session.ipd_mm = mapping_.ipd_mm;
    const Row& row = *session.trials.front();
    if (session.ipd_mm || !ipd_column_ || row.cells[*ipd_column_].is_missing()) continue;
    session.ipd_mm = table_.number(row, *ipd_column_);
    if (*session.ipd_mm < min_ipd_mm || *session.ipd_mm > max_ipd_mm) {
      refuse("{}: an eye separation must be from {} to {} mm", table_.place(row, *ipd_column_), min_ipd_mm,
             max_ipd_mm);
    }
  }
}

void TrialTable::choose_columns(const std::vector<Rows>& trials) {
  const auto columns_named = [&](const std::vector<std::string>& names) {
    std::set<std::size_t> columns;
    for (const std::string& name : names) {
      if (!name.empty()) columns.insert(table_.column(name));
    }
    return columns;
  };
  const ColumnMapping& m = mapping_;
  const auto mapped = columns_named({m.participant, m.correct, m.response, m.answer, m.rt, m.block});
  std::set<std::size_t> asked_for = columns_named({m.x, m.distance_cm});
  asked_for.merge(columns_named(m.by));
  asked_for.merge(columns_named(m.keep));
  std::set<std::string> names;
  std::vector<std::string> left_out;
  for (std::size_t column = 0; column < table_.columns.size(); ++column) {
    const std::string& header = table_.columns[column];
    if (mapped.contains(column) || (is_export_ && (is_reserved_name(header) || header == role_column))) {
      continue;
    }
    if (column == ipd_column_ && !asked_for.contains(column)) continue;
    if (!asked_for.contains(column) && !is_export_ && !describes_trials(table_, column, trials)) {
      const auto is_filled = [&](const Row& row) { return !row.cells[column].is_missing(); };
      if (std::ranges::any_of(table_.rows, is_filled)) left_out.push_back(header);
      continue;
    }
    // An expression reads the distance, so its name must be one that expressions can have.
    const bool is_distance = !m.distance_cm.empty() && column == table_.column(m.distance_cm);
    const std::string wanted = is_distance && !is_ascii(header) ? "distance_cm" : usable_name(header);
    std::string name = wanted;
    for (int copy = 2; !names.insert(name).second; ++copy) name = fmt::format("{}_{}", wanted, copy);
    kept_[column] = name;
  }
  if (left_out.empty()) return;
  notes_.push_back(
      "not stored, as free text or facts about a whole session, which could identify someone (--keep COLUMN "
      "stores one; if one names this file's condition, --by COLUMN keeps it from being pooled): " +
      join(left_out, ", "));
}

void TrialTable::find_conditions() {
  ConditionSearch search;
  if (!x().empty()) search.x = table_.column(x());
  if (!mapping_.correct.empty()) search.result = table_.column(mapping_.correct);
  for (const auto& entry : kept_) search.candidates.push_back(entry.first);
  for (const TableSession& session : sessions_) {
    Rows& rows = search.sessions.emplace_back(session.trials);
    std::erase_if(rows, [&](const Row* row) { return practice_->has(*row); });
  }
  const ConditionColumns found = find_condition_columns(table_, search);
  for (const std::string& name : mapping_.by) apart_.push_back(table_.column(name));
  // Without a level, the analysis is chosen later, and any of them could be its x.
  if (mapping_.by.empty() && search.x) apart_ = found.apart;
  possible_conditions_ = found.apart;
  possible_conditions_.insert(possible_conditions_.end(), found.doubtful.begin(), found.doubtful.end());
  if (mapping_.by.empty()) likely_conditions_ = found.apart;
}

void TrialTable::unify_labels() {
  if (is_export_) return;
  for (const std::size_t column : apart_) unify_spellings(table_, column);
  if (!x().empty()) unify_spellings(table_, table_.column(x()));
}

std::string TrialTable::file_name() const {
  return std::filesystem::path(table_.file_name).filename().string();
}

std::vector<std::size_t> TrialTable::stored_columns() const {
  std::set<std::size_t> columns;
  for (const auto& entry : kept_) columns.insert(entry.first);
  for (const std::string& name :
       {mapping_.correct, mapping_.response, mapping_.answer, mapping_.rt, mapping_.block}) {
    if (!name.empty()) columns.insert(table_.column(name));
  }
  return {columns.begin(), columns.end()};
}

std::string TrialTable::factor(const std::string& column) const {
  const auto found = kept_.find(table_.column(column));
  if (found == kept_.end()) refuse("the column \"{}\" is given two meanings", column);
  return found->second;
}

Design TrialTable::design() const {
  Design design{.name = file_name(),
                .title = file_name(),
                .has_stimuli = false,
                .has_blocks = !mapping_.block.empty(),
                .has_answer = task_->has_answer()};
  design.set_task(task_->task());
  for (const auto& [column, name] : kept_) {
    const bool is_condition =
        std::ranges::contains(apart_, column) || std::ranges::contains(likely_conditions_, column);
    design.columns.push_back({.name = name, .varies = is_condition});
  }
  for (const std::size_t column : possible_conditions_) {
    design.possible_conditions.push_back(kept_.at(column));
  }
  for (const std::size_t column : apart_) design.condition_columns.push_back(factor(table_.columns[column]));

  AnalysisSettings& analysis = design.analysis;
  analysis.by = design.condition_columns;
  analysis.given["log_x"] = mapping_.log_x;
  if (!x().empty()) {
    analysis.given["x"] = factor(x());
    design.condition_columns.push_back(factor(x()));
  }
  if (!mapping_.distance_cm.empty()) analysis.given["distance"] = factor(mapping_.distance_cm);
  if (!task_->guess().empty()) analysis.given["guess"] = task_->guess();
  design.plan = plan_for(design);
  return design;
}

std::optional<std::string> TrialTable::exported_status(const Row& row) const {
  if (!is_export_) return std::nullopt;
  return one_of(
      table_, row, "status",
      {"ok", "practice", "catch", "timeout", "unfused", "bad_timing", "voided", "interrupted", "aborted"});
}

Role TrialTable::role_in(const Row& row) const {
  const std::optional<std::string> status = exported_status(row);
  if (!status) return practice_->has(row) ? Role::practice : Role::main;
  if (table_.find(role_column)) {
    return role_named(one_of(table_, row, role_column, {"main", "practice", "catch"}));
  }
  return status == name_of(Role::practice) || status == name_of(Role::catch_trial) ? role_named(*status)
                                                                                   : Role::main;
}

Outcome TrialTable::outcome_in(const Row& row) const {
  Outcome outcome{.response = Response::from_text(task_->response_in(row), false)};
  const std::optional<std::string> status = exported_status(row);
  // Practice is set aside as such, answered or not.
  const bool went_well = !status || *status == name_of(role_in(row));
  if (role_in(row) == Role::main || !went_well) {
    outcome.fate = status ? fate_named(*status) : (outcome.response ? Fate::ok : Fate::timeout);
  }
  if (mapping_.rt.empty()) return outcome;
  const std::size_t column = table_.column(mapping_.rt);
  if (const std::optional<Cell> time = entry_in(table_, row, column)) {
    outcome.rt_s = (time->number ? *time->number : table_.number(row, column)) / rt_units_per_s_;
  }
  return outcome;
}

std::string TrialTable::fingerprint(const TableSession& session) const {
  constexpr std::size_t fewest_surprises = 5;
  Seed seed = 0;
  std::map<std::string, std::map<std::string, std::size_t>> responses_to;
  for (const Row* row : session.trials) {
    const std::string level = x().empty() ? "" : to_text(cell(*row, x()).value());
    const std::string question = folded(level + "|" + task_->answer_in(*row).value_or(""));
    const std::string response = folded(task_->response_in(*row).value_or(""));
    seed = derive_seed(derive_seed(seed, question), response);
    ++responses_to[question][response];
  }
  std::size_t surprises = session.trials.size();
  for (const auto& entry : responses_to) {
    const auto count_in = [](const auto& response) { return response.second; };
    surprises -= std::ranges::max_element(entry.second, {}, count_in)->second;
  }
  return surprises >= fewest_surprises && !is_export_ ? hex(seed) : "";
}

std::pair<ScheduledTrial, Outcome> TrialTable::read(const Row& row, std::size_t number) {
  Trial trial{
      .shown = Presentation(), .task = task_->task(), .answer_key = {.answer = task_->answer_in(row)}};
  trial.shown.seed = row.number;
  trial.shown.phases.push_back(task_->stimulus_in(row));
  for (const auto& [column, name] : kept_) {
    trial.answer_key.factors[name] = row.cells[column].is_missing() ? Value("") : row.cells[column].value();
  }
  std::vector<Value> values;
  values.reserve(apart_.size());
  for (const std::size_t column : apart_) values.push_back(table_.usable(row, column).value());
  if (!x().empty()) values.push_back(cell(row, x()).value());
  const std::size_t condition = conditions_.emplace(values, conditions_.size()).first->second;
  std::size_t block = stand_in_block(number);
  if (!mapping_.block.empty()) {
    const Cell& given = cell(row, mapping_.block);
    const bool is_own_number = is_export_ && given.number >= 0 && given.number < 1e9;
    block = is_own_number ? static_cast<std::size_t>(*given.number)
                          : blocks_.emplace(given.text, blocks_.size() + 1).first->second;
  }
  TrialRecord record = record_of(trial, Assets());
  return {{.slot = number,
           .block = block,
           .condition = condition,
           .role = role_in(row),
           .trial = std::move(trial),
           .record = std::move(record)},
          outcome_in(row)};
}

}  // namespace panum
