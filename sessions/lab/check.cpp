#include "sessions/lab/check.hpp"

namespace panum {

CheckResult check_study(const Study& study, const CheckOptions& options, const Registry& registry,
                        const Progress& progress) {
  const Experiment& experiment = study.experiment();
  CheckResult result{.survey =
                         survey_for_people(study, Ordering::simulated(options.seed), registry, progress)};
  result.warnings = result.survey.warnings();
  if (experiment.is_adaptive()) result.procedure = experiment.procedure->describe();
  if (!result.survey.impossible().empty()) return result;
  if (options.audits) result.audit = audit_monocular_cues(experiment, study.apparatus());
  if (const double clipped = crosstalk_clipping(experiment, study.apparatus()); clipped > 0) {
    result.warnings.push_back(
        fmt::format("crosstalk cannot be cancelled in up to {:.2g}% of a stimulus's pixels, which clip; "
                    "lower the contrast, or raise the background",
                    100 * clipped));
  }
  return result;
}

Json to_json(const CheckResult& result) {
  Json json{{"trials", result.survey.trials},
            {"minutes", result.survey.minutes},
            {"impossible", result.survey.impossible()},
            {"warnings", result.warnings}};
  if (!result.procedure.empty()) json["procedure"] = result.procedure;
  if (const std::optional<MonocularAudit>& audit = result.audit) {
    json["monocular"] = {{"accuracy", audit->accuracy},
                         {"chance", audit->chance},
                         {"cue_found", audit->leaks[left_eye] || audit->leaks[right_eye]}};
  }
  return json;
}

}  // namespace panum
