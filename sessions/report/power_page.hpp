#pragma once

#include "sessions/analysis/power.hpp"
#include "sessions/report/page.hpp"

namespace panum {

std::string finding_of(const Power& power);
TextRows study_rows(const Power& power);
TextRows recovery_rows(const Power& power);
Page power_page(const Study& study, const PowerRequest& request, const Power& power);

}  // namespace panum
