// Fits one model to one person within the folds, with few runs of the model.
//
// A search on all the trials finds the region of the best fit. The model is run at the points of a design
// over that region, each trial's output is interpolated between them, and every fold is fitted on that. At
// the end the model itself is run on each fold's held-out trials, so no score rests on an interpolation.
#pragma once

#include "sessions/analysis/held_out.hpp"

namespace panum {

/// One for each model.
std::vector<HeldOut> fit_models(const Participant& person, const ScoredTrials& scored,
                                const std::vector<ComparedModel>& models, const ReplayOptions& options);

}  // namespace panum
