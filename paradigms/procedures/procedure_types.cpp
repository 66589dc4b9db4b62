#include "paradigms/procedures/procedure_types.hpp"

#include "stimuli/base/listed.hpp"

namespace panum {

const std::vector<ProcedureType>& procedure_types() {
  static const std::vector<ProcedureType> types{
      // One line for each, in the order of the reference.
      // clang-format off
      PANUM_LISTED(ProcedureType, constant_stimuli),
      PANUM_LISTED(ProcedureType, quest_procedure),
      PANUM_LISTED(ProcedureType, staircase_procedure),
      // clang-format on
  };
  return types;
}

std::vector<std::string> common_procedure_keys() { return {"type", "vary", "success"}; }

std::unique_ptr<Procedure> make_procedure(const ProcedureSettings& settings, const Conditions& conditions) {
  return find_named(procedure_types(), settings.type, "procedure type").make(settings, conditions);
}

}  // namespace panum
