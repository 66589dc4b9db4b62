// `panum check`.
#pragma once

#include "paradigms/checks/audit.hpp"
#include "sessions/lab/readiness.hpp"

namespace panum {

struct CheckOptions {
  /// The order in which trials are numbered.
  Seed seed = 1;
  bool audits = true;
};

struct CheckResult {
  Survey survey;
  /// With those that need pixels.
  std::vector<std::string> warnings;
  /// Its rules, if it is adaptive.
  std::string procedure;
  std::optional<MonocularAudit> audit;
};

/// What cannot be shown is in the result. `require_possible` refuses it.
CheckResult check_study(const Study& study, const CheckOptions& options, const Registry& registry,
                        const Progress& progress = no_progress);
Json to_json(const CheckResult& result);

}  // namespace panum
