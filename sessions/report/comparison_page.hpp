#pragma once

#include "sessions/analysis/compare.hpp"
#include "sessions/report/page.hpp"

namespace panum {

/// The conclusion, in a sentence or two.
std::string finding_of(const Comparison& comparison);
TextRows ranking_rows(const Comparison& comparison);
/// A methods paragraph, from what was stored and measured.
std::string methods_of(const Comparison& comparison);

Page comparison_page(const Comparison& comparison);

Json to_json(const Comparison& comparison);

}  // namespace panum
