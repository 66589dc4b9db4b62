#pragma once

#include "paradigms/experiment/procedure.hpp"
#include "stimuli/base/io/toml_file.hpp"

namespace panum {

struct ProcedureType {
  std::string name;
  std::string summary;
  /// For the reference; `read` reads them.
  ParameterTable parameters;
  bool is_adaptive = false;
  /// How many names `vary` may give. If any, it must give one.
  std::size_t most_varied = 0;
  /// It goes by right and wrong, so the task needs an answer, or the procedure a `success`.
  bool counts_successes = false;
  /// From `[procedure]` to the form that is stored. The reader has taken `common_procedure_keys`.
  Json (*read)(const toml::table& table, const std::vector<std::string>& varied) = nullptr;
  /// The conditions last only for the call.
  std::unique_ptr<Procedure> (*make)(const ProcedureSettings&, const Conditions&) = nullptr;
};

/// The first is the default.
const std::vector<ProcedureType>& procedure_types();
std::vector<std::string> common_procedure_keys();

std::unique_ptr<Procedure> make_procedure(const ProcedureSettings& settings, const Conditions& conditions);

}  // namespace panum
