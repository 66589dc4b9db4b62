#pragma once

#include "sessions/analysis/group_fit.hpp"
#include "sessions/report/figure.hpp"

namespace panum {

/// The headline value against a factor, with each person and the group's mean.
Figure summary_figure(const GroupFit& group);
/// Each person's data with the fitted curves.
std::vector<Figure> data_figures(const GroupFit& group);

/// The headline value in words, with its unit.
std::string headline_words(const GroupFit& group);

}  // namespace panum
