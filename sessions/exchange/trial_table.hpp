// Another program's table as a design and trials with no stimulus, so that fits, comparisons and exports
// treat it like any other.
#pragma once

#include "sessions/exchange/condition_columns.hpp"
#include "sessions/exchange/imported_task.hpp"

namespace panum {

struct TableSession {
  std::string observer, kind;
  /// Its id in the database that it was exported from, if this is Panum's own export.
  std::string exported_id;
  std::optional<double> ipd_mm;
  /// With those that are no trials, such as instructions.
  Rows all_rows;
  Rows trials;
};

class TrialTable {
 public:
  TrialTable(Table table, ColumnMapping mapping);
  TrialTable(const TrialTable&) = delete;
  TrialTable& operator=(const TrialTable&) = delete;

  [[nodiscard]] const Table& table() const { return table_; }
  [[nodiscard]] const ColumnMapping& mapping() const { return mapping_; }
  [[nodiscard]] const std::vector<TableSession>& sessions() const { return sessions_; }
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
  /// Without its folder.
  [[nodiscard]] std::string file_name() const;
  /// The columns that the database gets, other than the IDs.
  [[nodiscard]] std::vector<std::size_t> stored_columns() const;

  [[nodiscard]] Design design() const;
  /// `number` counts the session's trials from 0.
  std::pair<ScheduledTrial, Outcome> read(const Row& row, std::size_t number);
  [[nodiscard]] Role role_in(const Row& row) const;
  [[nodiscard]] Outcome outcome_in(const Row& row) const;
  /// The same for a session's levels and responses however they were saved, and whoever they are put down to.
  /// Empty if they are so few or so regular that another session could have the same.
  [[nodiscard]] std::string fingerprint(const TableSession& session) const;

 private:
  [[nodiscard]] const std::string& x() const {
    return mapping_.x.empty() ? mapping_.distance_cm : mapping_.x;
  }
  [[nodiscard]] const Cell& cell(const Row& row, const std::string& name) const {
    return table_.usable(row, table_.column(name));
  }
  [[nodiscard]] bool is_trial(const Row& row) const;
  [[nodiscard]] std::string participant_of(const Row& row) const;
  [[nodiscard]] std::string factor(const std::string& column) const;
  [[nodiscard]] std::optional<std::string> exported_status(const Row& row) const;
  void find_sessions();
  void find_eye_separations();
  void choose_columns(const std::vector<Rows>& trials);
  void find_conditions();
  void unify_labels();
  void add_notes(const Rows& trials);

  Table table_;
  ColumnMapping mapping_;
  bool is_export_;
  std::vector<std::string> notes_;
  std::vector<TableSession> sessions_;
  std::optional<ImportedTask> task_;
  std::optional<PracticeRows> practice_;
  /// The columns and folded values of `--where`.
  std::vector<std::pair<std::size_t, std::string>> required_;
  double rt_units_per_s_ = 1;
  std::optional<std::size_t> ipd_column_;
  /// Each kept column's name as a factor.
  std::map<std::size_t, std::string> kept_;
  std::map<std::vector<Value>, std::size_t> conditions_;
  /// The columns of `--by`, or else those that were found.
  std::vector<std::size_t> apart_;
  std::vector<std::size_t> likely_conditions_, possible_conditions_;
  std::map<std::string, std::size_t> blocks_;
};

}  // namespace panum
