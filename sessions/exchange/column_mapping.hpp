// What the user says of another program's trial table, and what its columns' names and values say themselves.
#pragma once

#include "sessions/core/study.hpp"
#include "stimuli/base/io/table.hpp"

namespace panum {

struct ColumnMapping {
  /// The column of IDs, or one ID for every row. With neither, the file's name is the ID.
  std::string participant, id;
  /// Either `correct`, or `response` with `answer` if there is a right one.
  std::string correct, response, answer;
  std::string rt, block;
  /// "s" or "ms"; empty if the table is to show which.
  std::string rt_unit;
  /// As an analysis's `guess`; empty if the table is to show it.
  std::string guess;
  /// Makes it a task of typed distances in cm, which `bayes-distance` can take.
  std::string distance_cm;
  std::string x;
  std::vector<std::string> by, keep;
  /// Each is COLUMN=VALUE, which a row must have to be a trial.
  std::vector<std::string> where;
  bool log_x = false;
  std::optional<double> ipd_mm;
  bool supersede = false;
};

/// One session's rows.
using Rows = std::vector<const Row*>;

/// The name under which a column is stored. Letters of other scripts stay as they are.
std::string usable_name(const std::string& column);

bool is_jspsych(const Table& table);
bool is_id_column(const std::string& name);
/// An export has this column if `status` does not show some trial's role.
inline constexpr const char* role_column = "attempt_role";
bool is_panum_export(const Table& table);
/// Names the columns that Panum's own export always has, where the user has not.
void complete_for_export(const Table& table, ColumnMapping& mapping);

/// What a cell of responses, answers or times holds: nothing for PsychoPy's None, jsPsych's null and the
/// like, and the item of a list of one. Refuses a longer list.
std::optional<Cell> entry_in(const Table& table, const Row& row, std::size_t column);

/// How many of the reaction-time column's units make a second. Refuses if the table leaves that open.
double rt_units_per_s(const Table& table, const Rows& rows, const ColumnMapping& mapping);

/// Whether a column that nothing names describes the trials. One that is the same throughout each session
/// describes the person, and free text may name them.
bool describes_trials(const Table& table, std::size_t column, const std::vector<Rows>& sessions);
/// Refuses a table that has several people, if no column of IDs was named.
void refuse_unnamed_people(const Table& table, const ColumnMapping& mapping);

}  // namespace panum
