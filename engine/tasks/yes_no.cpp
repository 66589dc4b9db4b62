#include "engine/tasks/families.hpp"

namespace panum {

TaskType yes_no_task() {
  TaskType type = keyed_task("yes_no", "A choice between yes and no.");
  type.option_sets = {{"no", "yes"}};
  type.is_described_by_options = true;
  type.suits_read_out = true;
  type.analysis.fits_guess = true;
  return type;
}

}  // namespace panum
