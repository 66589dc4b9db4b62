#include "sessions/exchange/row_kinds.hpp"

#include <set>

#include "sessions/exchange/column_mapping.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

bool names_practice(const std::string& text) {
  return has_word(text, {"practice", "practise", "prac", "warmup"});
}

// "practice" or "practice_block", and not a file or a sentence with that word in it.
bool is_practice_label(const Cell& cell) {
  const std::vector<std::string> words =
      cell.text.size() <= 20 ? words_in(cell.text) : std::vector<std::string>();
  return !words.empty() && words.size() <= 2 && names_practice(words[0]);
}

}  // namespace

std::optional<bool> score_in(const Cell& cell) {
  // Excel writes TRUE and FALSE in its user's language.
  static const std::set<std::string> right{"1",    "true",      "yes",  "correct", "wahr",
                                           "vrai", "verdadero", "vero", "waar"};
  static const std::set<std::string> wrong{"0",      "false", "no",    "incorrect", "wrong",
                                           "falsch", "faux",  "falso", "onwaar"};
  const std::string word = lower_case(to_text(cell.value()));
  if (!right.contains(word) && !wrong.contains(word)) return std::nullopt;
  return right.contains(word);
}

MissedResponses::MissedResponses(const Table& table, const std::string& scores)
    : blank_is_none_(!is_jspsych(table)) {
  if (lower_case(scores).ends_with(".corr")) keys_ = table.find(scores.substr(0, scores.size() - 4) + "keys");
  if (is_jspsych(table)) keys_ = table.find("response") ? table.find("response") : table.find("key_press");
  // In a go/no-go task, pressing nothing is a response, and is sometimes right.
  const std::size_t column = table.column(scores);
  const auto is_rightly_withheld = [&](const Row& row) {
    return has(row) && score_in(row.cells[column]) == true;
  };
  if (std::ranges::any_of(table.rows, is_rightly_withheld)) keys_.reset();
}

bool MissedResponses::has(const Row& row) const {
  if (!keys_) return false;
  const Cell& keys = row.cells[*keys_];
  // jsPsych writes the space bar as a space, which a table's reader trims.
  return keys.text == "None" || keys.text == "[]" ||
         (keys.is_missing() && (!keys.text.empty() || blank_is_none_));
}

PracticeRows::PracticeRows(const Table& table, const std::vector<std::string>& conditions) {
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    const std::string& name = table.columns[column];
    if (std::ranges::any_of(conditions,
                            [&](const std::string& other) { return table.find(other) == column; })) {
      continue;
    }
    const bool is_loop_counter =
        name.ends_with(".thisN") || name.ends_with(".thisRepN") || name.ends_with(".thisTrialN");
    if (names_practice(name) && is_loop_counter) loops_.push_back(column);
    if (names_practice(name) && name.find('.') == std::string::npos && words_in(name).size() <= 2 &&
        !has_word(name, {"correct", "corr", "accuracy", "score", "passed", "done", "n"})) {
      flags_.push_back(column);
    }
    const auto is_labelled = [&](const Row& row) { return is_practice_label(row.cells[column]); };
    if (std::ranges::any_of(table.rows, is_labelled) && !is_id_column(name)) labels_.push_back(column);
  }
  // A mark that every row has, such as a participant's "had_practice", picks out no trial.
  if (std::ranges::all_of(table.rows, [&](const Row& row) { return has(row); })) flags_.clear();
}

bool PracticeRows::has(const Row& row) const {
  return std::ranges::any_of(loops_, [&](std::size_t column) { return !row.cells[column].is_missing(); }) ||
         std::ranges::any_of(flags_,
                             [&](std::size_t column) { return score_in(row.cells[column]) == true; }) ||
         std::ranges::any_of(labels_,
                             [&](std::size_t column) { return is_practice_label(row.cells[column]); });
}

}  // namespace panum
