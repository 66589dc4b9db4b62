// The parts of a report that describe the people and their sessions.
#pragma once

#include "sessions/analysis/study_sample.hpp"
#include "sessions/report/page.hpp"

namespace panum {

/// Such as "3 participants".
std::string group_name(const StudySample& sample);
/// The start of a methods paragraph, from what was stored and measured.
std::string methods_of(const StudySample& sample);

/// The stimulus, exclusions and timing, the methods with this account of the analysis, and provenance.
void add_sample_sections(const StudySample& sample, const std::string& analysis, Page& page);

}  // namespace panum
