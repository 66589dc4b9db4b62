#include "sessions/exchange/condition_columns.hpp"

#include <algorithm>
#include <set>
#include "stimuli/base/text.hpp"

namespace panum {

namespace {

constexpr std::size_t most_groups = 24, fewest_trials = 20;

// A count of time or of trials, or something that the participant did. Splitting by an outcome would bias
// every curve.
bool is_no_condition(const std::string& name) {
  const bool names_a_kind = has_word(name, {"type", "condition", "cond", "hand"});
  if (names_a_kind && !has_word(name, {"error"})) return false;
  return is_id_column(name) ||
         has_word(name, {"trial",   "trials",     "block",      "run",       "session",     "n",
                         "thisn",   "thisrepn",   "thistrialn", "thisindex", "index",       "rep",
                         "repeat",  "repetition", "order",      "pass",      "seq",         "slot",
                         "track",   "ran",        "date",       "resp",      "response",    "responses",
                         "key",     "keys",       "button",     "choice",    "rt",          "corr",
                         "correct", "corrans",    "ans",        "answer",    "acc",         "accuracy",
                         "hit",     "hits",       "ok",         "error",     "errors",      "wrong",
                         "score",   "feedback",   "confidence", "rating",    "probability", "proportion",
                         "percent", "reversal",   "reversals",  "status",    "kind",        "practice",
                         "started", "stopped",    "sure",       "certain",   "certainty",   "conf",
                         "points",  "reward",     "fb",         "seen"});
}

// A target may also be a kind of stimulus. A table of counts has no answers left in it.
bool may_be_the_answer(const Table& table, std::size_t column, const ConditionSearch& search) {
  const std::string& name = table.columns[column];
  const auto is_a_place = [&](const Row& row) {
    const Cell& cell = row.cells[column];
    return cell.number || cell.is_missing() ||
           has_word(cell.text, {"left", "right", "l", "r", "up", "down", "top", "bottom", "first", "second",
                                "near", "far", "present", "absent"});
  };
  const bool names_a_place =
      has_word(name, {"side", "position", "pos", "location", "interval", "direction", "sign"}) ||
      (has_word(name, {"target"}) && std::ranges::all_of(table.rows, is_a_place));
  return search.rows_are_trials && names_a_place;
}

Value condition_value(const Cell& cell) {
  if (cell.is_missing()) return "";
  Value value = cell.value();
  if (std::holds_alternative<std::string>(value) && cell.text.size() > 1) value = folded(cell.text);
  return value;
}

struct Group {
  std::size_t rows = 0;
  std::set<Value> xs;
};
using Groups = std::map<std::vector<Value>, Group>;

Groups groups_in(const Rows& rows, const std::vector<std::size_t>& columns, const ConditionSearch& search) {
  Groups groups;
  for (const Row* row : rows) {
    std::vector<Value> key;
    key.reserve(columns.size());
    for (const std::size_t column : columns) key.push_back(condition_value(row->cells[column]));
    Group& group = groups[key];
    ++group.rows;
    if (search.x) group.xs.insert(row->cells[*search.x].value());
  }
  return groups;
}

// As when a column labels the levels as easy or hard.
bool only_cuts_x(const Groups& groups) {
  std::vector<std::pair<Value, Value>> spans;
  for (const auto& entry : groups) {
    if (!entry.second.xs.empty()) spans.emplace_back(*entry.second.xs.begin(), *entry.second.xs.rbegin());
  }
  std::ranges::sort(spans);
  const auto overlap = [](const auto& one, const auto& next) { return one.second >= next.first; };
  return spans.size() > 1 && std::ranges::adjacent_find(spans, overlap) == spans.end();
}

// As feedback does, under whatever name.
bool tells_the_result(std::size_t column, const ConditionSearch& search) {
  std::map<Value, Value> result_of;
  for (const Rows& rows : search.sessions) {
    for (const Row* row : rows) {
      const Value result = condition_value(row->cells[search.result.value()]);
      if (result_of.emplace(condition_value(row->cells[column]), result).first->second != result) {
        return false;
      }
    }
  }
  return true;
}

enum class Verdict { changes_nothing, doubtful, apart };

Verdict judge(std::size_t column, const std::vector<std::size_t>& apart, const ConditionSearch& search) {
  std::vector<std::size_t> with_it = apart;
  with_it.push_back(column);
  std::size_t before = 0;
  std::size_t after = 0;
  std::size_t with_curves = 0;
  bool cuts_x = true;
  for (const Rows& rows : search.sessions) {
    const Groups own = groups_in(rows, {column}, search);
    if (own.size() > most_groups) return Verdict::changes_nothing;
    const Groups groups = groups_in(rows, with_it, search);
    if (groups.size() > most_groups) return Verdict::doubtful;
    if (own.size() > 1) cuts_x = cuts_x && only_cuts_x(own);
    before += groups_in(rows, apart, search).size();
    after += groups.size();
    for (const auto& [key, group] : groups) {
      const bool has_enough = !search.rows_are_trials || !search.x || group.rows >= fewest_trials;
      if (has_enough && (!search.x || group.xs.size() > 1)) ++with_curves;
    }
  }
  // With no curve in any group, it is the level under another name.
  if (after == before || (cuts_x && with_curves == 0)) return Verdict::changes_nothing;
  return cuts_x || 2 * with_curves < after ? Verdict::doubtful : Verdict::apart;
}

}  // namespace

void unify_spellings(Table& table, std::size_t column) {
  std::map<std::string, std::string> first_spelling;
  for (Row& row : table.rows) {
    Cell& label = row.cells[column];
    if (label.number || label.text.size() < 2) continue;
    label.text = first_spelling.emplace(folded(label.text), label.text).first->second;
  }
}

ConditionColumns find_condition_columns(const Table& table, const ConditionSearch& search) {
  ConditionColumns found;
  for (const std::size_t column : search.candidates) {
    if (column == search.x || is_no_condition(table.columns[column])) continue;
    if (search.result && tells_the_result(column, search)) continue;
    const Verdict verdict = judge(column, found.apart, search);
    if (verdict == Verdict::changes_nothing) continue;
    const bool is_apart = verdict == Verdict::apart && !may_be_the_answer(table, column, search);
    (is_apart ? found.apart : found.doubtful).push_back(column);
  }
  return found;
}

}  // namespace panum
