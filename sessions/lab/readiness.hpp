// What is checked before a person sees anything.
#pragma once

#include "models/api/registry.hpp"
#include "paradigms/checks/survey.hpp"
#include "sessions/core/study.hpp"

namespace panum {

/// Surveys every trial, and refuses instructions that do not fit the screen or settings that no model has.
Survey survey_for_people(const Study& study, const Ordering& ordering, const Registry& registry,
                         const Progress& progress = no_progress);
void require_possible(const Study& study, const Survey& found);

}  // namespace panum
