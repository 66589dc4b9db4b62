// Rows of another program's table that look like scored trials, and are not.
#pragma once

#include "stimuli/base/io/table.hpp"

namespace panum {

/// 1 or 0 from a cell such as 1, TRUE or WAHR; nothing if it is neither.
std::optional<bool> score_in(const Cell& cell);

/// PsychoPy and jsPsych score a trial with no response as 0, and only their column of keys shows it.
class MissedResponses {
 public:
  MissedResponses(const Table& table, const std::string& scores);
  [[nodiscard]] bool has(const Row& row) const;

 private:
  std::optional<std::size_t> keys_;
  bool blank_is_none_;
};

/// Rows within a PsychoPy loop named for practice, flagged in a column named for it, or labelled as it.
class PracticeRows {
 public:
  /// The columns in `conditions` are the user's to analyse, whatever they hold.
  PracticeRows(const Table& table, const std::vector<std::string>& conditions);
  [[nodiscard]] bool has(const Row& row) const;

 private:
  std::vector<std::size_t> loops_, flags_, labels_;
};

}  // namespace panum
