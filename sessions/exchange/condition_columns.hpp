// Which columns of another program's table are conditions, where nobody has said. Pooling two conditions
// gives a threshold that belongs to neither.
#pragma once

#include "sessions/exchange/column_mapping.hpp"

namespace panum {

struct ConditionSearch {
  std::vector<Rows> sessions;
  std::vector<std::size_t> candidates;
  std::optional<std::size_t> x;
  /// The column of right and wrong.
  std::optional<std::size_t> result;
  /// If not, each row counts several.
  bool rows_are_trials = true;
};

struct ConditionColumns {
  std::vector<std::size_t> apart;
  /// They have a few values each, but would leave no curves, or may only say which answer was right.
  std::vector<std::size_t> doubtful;
};

ConditionColumns find_condition_columns(const Table& table, const ConditionSearch& search);
/// "Left" and "left" are one condition. Single letters may differ on purpose.
void unify_spellings(Table& table, std::size_t column);

}  // namespace panum
