// `panum fit --out`: a report that needs no model.
#pragma once

#include "sessions/analysis/group_fit.hpp"
#include "sessions/analysis/study_sample.hpp"
#include "sessions/analysis/table_fit.hpp"
#include "sessions/report/page.hpp"

namespace panum {

struct FitReport {
  std::string title;
  GroupFit group;
  std::vector<std::string> notices;
  /// Nothing for a table.
  std::optional<StudySample> sample;
};

struct FitReportRequest {
  std::vector<std::filesystem::path> files;
  Selection selection;
  /// Otherwise each person's sessions are pooled.
  bool keeps_sessions_apart = false;
};

FitReport fit_report(const FitReportRequest& request, const Registry& registry,
                     const Progress& progress = no_progress);
FitReport fit_report(const TableFitRequest& request, const Registry& registry,
                     const Progress& progress = no_progress);

/// The headline value in each condition.
TextRows summary_rows(const GroupFit& group);
/// A line on any warnings, and one for each person who lacks some value.
std::vector<std::string> failures_in(const GroupFit& group);

Page fit_page(const FitReport& report);
Json to_json(const FitReport& report);

}  // namespace panum
