// From analyses to the parts of a figure.
#pragma once

#include "paradigms/experiment/measures.hpp"
#include "sessions/analysis/curves.hpp"
#include "sessions/analysis/fits.hpp"
#include "sessions/report/page.hpp"

namespace panum {

struct NamedCurves {
  std::string name;
  std::size_t colour = 0;
  Curves curves;
  /// It is drawn as a line, with no intervals.
  bool is_model = false;
};

/// "disparity_arcmin" becomes "disparity (arcmin)".
std::string in_words(const std::string& name);
/// Such as "disparity 4 arcmin, eye left".
std::string in_words(const Values& factors);
std::string x_words(const AnalysisPlan& plan);
std::string y_words(const AnalysisPlan& plan);

/// A panel for each `by` group, with every observer on the same axes.
std::vector<Panel> curve_panels(std::span<const NamedCurves> observers, const AnalysisPlan& plan);

/// The mean of the traces that were not rejected, each times its factor, in steps of `step_ms`.
Series mean_trace(std::span<const std::pair<const Trace*, double>> traces, double step_ms);

void add_fit_rows(const std::string& observer, const Fits& fits, TextRows& rows);

}  // namespace panum
