#include "sessions/exchange/imported_task.hpp"

#include <set>

#include "engine/tasks/task_types.hpp"
#include "stimuli/base/json.hpp"
#include "stimuli/base/text.hpp"
#include "stimuli/layers/layer_types.hpp"

namespace panum {
namespace {

using Options = std::set<std::string>;

std::string listed(const Options& options) { return join(std::vector(options.begin(), options.end()), ", "); }

// "Up", "up" and "up." are one key, and "." is another.
std::string key_of(const std::string& option) {
  const bool has_full_stop = option.size() > 2 && option.ends_with('.');
  return folded(option.substr(0, option.size() - (has_full_stop ? 1 : 0)));
}

}  // namespace

ImportedTask::ImportedTask(const Table& table, const ColumnMapping& mapping,
                           const std::vector<Rows>& sessions)
    : table_(table), mapping_(mapping), guess_(mapping.guess) {
  if (!guess_.empty()) {
    if (const auto rate = at_place("--guess", [&] { return guess_rate_in(guess_); })) {
      guess_ = to_text(Value(*rate));
    }
  }
  if (!mapping.correct.empty()) {
    options_ = {{"correct", "correct"}, {"wrong", "wrong"}};
    missed_.emplace(table, mapping.correct);
    if (guess_.empty()) guess_ = "unknown";
    return;
  }
  find_options(sessions);
  if (mapping.answer.empty()) return;
  refuse_unmatched_answers(sessions);
  if (guess_.empty() && !options_give_chance(sessions)) guess_ = "unknown";
}

std::optional<Value> ImportedTask::value_in(const Row& row, const std::string& column) const {
  const std::size_t index = table_.column(column);
  const std::optional<Cell> entry = entry_in(table_, row, index);
  const bool is_withheld = !entry && (column == mapping_.response || row.cells[index].text == "None");
  if (none_is_an_option_ && is_withheld) return "None";
  return entry ? std::optional(entry->value()) : std::nullopt;
}

std::optional<std::string> ImportedTask::option_in(const Row& row, const std::string& column) const {
  const std::optional<Value> value = value_in(row, column);
  if (!value) return std::nullopt;
  return options_.at(key_of(to_text(*value)));
}

void ImportedTask::find_options(const std::vector<Rows>& sessions) {
  none_is_an_option_ = !mapping_.answer.empty() && std::ranges::any_of(table_.rows, [&](const Row& row) {
    return folded(row.cells[table_.column(mapping_.answer)].text) == "none";
  });
  std::set<double> numbers;
  std::optional<std::string> first_text;
  for (const Rows& rows : sessions) {
    for (const Row* row : rows) {
      for (const std::string& column : {mapping_.response, mapping_.answer}) {
        const std::optional<Value> value = column.empty() ? std::nullopt : value_in(*row, column);
        if (!value) continue;
        const std::string text = to_text(*value);
        // Several spellings become the plain one, whichever came first.
        const auto [entry, is_new] = options_.emplace(key_of(text), text);
        if (entry->second != text) entry->second = entry->first;
        if (const auto number = parse_number(text)) numbers.insert(*number);
        if (!parse_number(text) && !first_text) {
          first_text = table_.place(*row, table_.column(column)) + ": \"" + text + "\"";
        }
      }
    }
  }
  const bool are_magnitudes =
      mapping_.answer.empty() && (numbers.size() > 2 || !mapping_.distance_cm.empty());
  // A few numbered keys may stand beside named ones.
  if (are_magnitudes && first_text && (numbers.size() > 9 || !mapping_.distance_cm.empty())) {
    refuse("{} is not a number", *first_text);
  }
  if (are_magnitudes && !first_text && !numbers.empty()) {
    range_ = Range{*numbers.begin(), *numbers.rbegin()};
  } else if (options_.size() < 2 || options_.size() > 26) {
    refuse("{}: column \"{}\" has {}; a choice needs from 2 to 26", table_.file_name, mapping_.response,
           count_of(options_.size(), "different answer"));
  }
}

// As when one column has key names and the other has sides, which would score 0%.
void ImportedTask::refuse_unmatched_answers(const std::vector<Rows>& sessions) const {
  Options responses;
  Options answers;
  for (const Rows& rows : sessions) {
    for (const Row* row : rows) {
      if (const auto response = response_in(*row)) responses.insert(*response);
      if (const auto answer = answer_in(*row)) answers.insert(*answer);
    }
  }
  // One option that nobody chose is possible. Beside a response that is never right, it is another name for
  // that.
  if (std::ranges::includes(responses, answers) || std::ranges::includes(answers, responses)) return;
  refuse(
      R"({}: the responses in "{}" ({}) are not the answers in "{}" ({}); write them alike, or use --correct)",
      table_.file_name, mapping_.response, listed(responses), mapping_.answer, listed(answers));
}

// Chance is one in so many if every option is sometimes right, for everyone and in every condition, and if
// the level does not itself say which.
bool ImportedTask::options_give_chance(const std::vector<Rows>& sessions) const {
  std::map<std::vector<std::string>, std::multiset<std::string>> by_group;
  std::set<std::pair<Value, std::string>> by_level;
  Options answers;
  for (std::size_t session = 0; session < sessions.size(); ++session) {
    for (const Row* row : sessions[session]) {
      const std::optional<std::string> answer = answer_in(*row);
      if (!answer) continue;
      std::vector<std::string> group{std::to_string(session)};
      for (const std::string& name : mapping_.by) group.push_back(row->cells[table_.column(name)].text);
      by_group[group].insert(*answers.insert(*answer).first);
      if (!mapping_.x.empty()) by_level.emplace(row->cells[table_.column(mapping_.x)].value(), *answer);
    }
  }
  // An answer that is hardly ever right may be a typing slip.
  const auto lacks_an_option = [&](const auto& group) {
    const bool is_large = group.second.size() >= 8 * options_.size();
    return is_large && std::ranges::any_of(answers, [&](const std::string& a) {
             return group.second.count(a) * 8 * options_.size() < group.second.size();
           });
  };
  std::size_t runs = 0;
  const std::string* last = nullptr;
  for (const auto& [level, answer] : by_level) {
    runs += last == nullptr || *last != answer ? 1U : 0U;
    last = &answer;
  }
  const bool level_gives_answer = runs == answers.size() && by_level.size() > runs;
  return answers.size() == options_.size() && std::ranges::none_of(by_group, lacks_an_option) &&
         !level_gives_answer;
}

std::optional<std::string> ImportedTask::response_in(const Row& row) const {
  if (mapping_.correct.empty()) return option_in(row, mapping_.response);
  const std::size_t column = table_.column(mapping_.correct);
  const std::optional<Cell> entry = entry_in(table_, row, column);
  if (!entry || missed_->has(row)) return std::nullopt;
  const std::optional<bool> is_right = score_in(*entry);
  if (!is_right) refuse("{}: \"{}\" is neither 1 nor 0", table_.place(row, column), entry->text);
  return *is_right ? "correct" : "wrong";
}

std::optional<std::string> ImportedTask::answer_in(const Row& row) const {
  if (!mapping_.correct.empty()) return "correct";
  return mapping_.answer.empty() ? std::nullopt : option_in(row, mapping_.answer);
}

Task ImportedTask::task() const {
  if (!mapping_.distance_cm.empty()) {
    if (!range_ || range_->low < 0.1) {
      refuse("{}: --distance-cm needs a --response column of distances above 0", table_.file_name);
    }
    return make_task("distance",
                     {{"min_cm", std::min(1.0, range_->low)}, {"max_cm", std::max(1000.0, range_->high)}});
  }
  if (range_) return make_task("magnitude", {{"min", range_->low}, {"max", range_->high}});
  Task choice = make_task("choice");
  for (const auto& entry : options_) choice.keys[entry.second] = "";
  return choice;
}

Phase ImportedTask::stimulus_in(const Row& row) const {
  Phase phase{.name = "imported", .duration_ms = 1000};
  if (mapping_.distance_cm.empty()) return phase;
  const std::size_t column = table_.column(mapping_.distance_cm);
  const double distance_cm = std::max(1.0, table_.number(row, column));
  phase.layers.push_back(at_place(table_.place(row, column), [&] {
    return make_layer("disc", {{"distance_cm", distance_cm}, {"fixate", true}});
  }));
  return phase;
}

}  // namespace panum
