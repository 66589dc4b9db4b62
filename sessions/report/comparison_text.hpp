// A comparison in words, rows and JSON.
#pragma once

#include "sessions/analysis/compare.hpp"
#include "sessions/report/rows.hpp"

namespace panum {

/// The verdict, in a few sentences.
std::string finding_of(const Comparison& comparison);
TextRows ranking_rows(const Comparison& comparison);
/// Each person's scores, and the verdict on their trials alone.
TextRows person_rows(const Comparison& comparison);
/// What was done, for the end of a methods paragraph.
std::string analysis_methods(const Comparison& comparison);
/// A row for each trial and model.
std::string predictions_csv(const Comparison& comparison);

Json to_json(const Comparison& comparison);

}  // namespace panum
