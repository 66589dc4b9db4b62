#include "sessions/lab/readiness.hpp"

#include "engine/present/messages.hpp"
#include "sessions/simulate/simulant.hpp"
#include "stimuli/base/text.hpp"

namespace panum {

Survey survey_for_people(const Study& study, const Ordering& ordering, const Registry& registry,
                         const Progress& progress) {
  const Experiment& experiment = study.experiment();
  check_model_settings(experiment, registry);
  for (const std::string& page : experiment.instructions) {
    at_place(experiment.name + ": instructions",
             [&] { return message_screen(page, 0.5, study.apparatus(), experiment.font()); });
  }
  return survey(experiment, study.apparatus(), ordering, progress);
}

void require_possible(const Study& study, const Survey& found) {
  std::vector<std::string> lines = found.impossible();
  if (lines.empty()) return;
  lines.resize(std::min<std::size_t>(lines.size(), 50));
  refuse("{} cannot be shown to a person on {}:\n  {}", study.experiment().name, study.apparatus().rig.name,
         join(lines, "\n  "));
}

}  // namespace panum
