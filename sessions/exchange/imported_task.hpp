// The question that another program's table of responses implies.
#pragma once

#include "engine/trial/trial.hpp"
#include "sessions/exchange/column_mapping.hpp"
#include "sessions/exchange/row_kinds.hpp"

namespace panum {

class ImportedTask {
 public:
  ImportedTask(const Table& table, const ColumnMapping& mapping, const std::vector<Rows>& sessions);

  [[nodiscard]] std::optional<std::string> response_in(const Row& row) const;
  [[nodiscard]] std::optional<std::string> answer_in(const Row& row) const;

  [[nodiscard]] Task task() const;
  [[nodiscard]] bool has_answer() const { return !mapping_.correct.empty() || !mapping_.answer.empty(); }
  /// All that is known of the stimulus: a point to fixate, if the table gives distances.
  [[nodiscard]] Phase stimulus_in(const Row& row) const;
  /// As an analysis's `guess`; empty if the options give it.
  [[nodiscard]] const std::string& guess() const { return guess_; }

 private:
  [[nodiscard]] std::optional<Value> value_in(const Row& row, const std::string& column) const;
  [[nodiscard]] std::optional<std::string> option_in(const Row& row, const std::string& column) const;
  void find_options(const std::vector<Rows>& sessions);
  void refuse_unmatched_answers(const std::vector<Rows>& sessions) const;
  [[nodiscard]] bool options_give_chance(const std::vector<Rows>& sessions) const;

  const Table& table_;
  const ColumnMapping& mapping_;
  /// In a go/no-go task, pressing nothing is the right answer to some trials.
  bool none_is_an_option_ = false;
  std::optional<MissedResponses> missed_;
  /// Each option under its folded form, since Up and up are one key.
  std::map<std::string, std::string> options_;
  std::optional<Range> range_;
  std::string guess_;
};

}  // namespace panum
