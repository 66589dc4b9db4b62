// From yoked simulations to what each model expected of a person.
#pragma once

#include "sessions/analysis/scoring.hpp"
#include "sessions/dataset.hpp"

namespace panum {

/// Whether one showing gives this model's likelihood.
bool predicts_exactly(const Simulant& model, const Study& study, const AnalysisPlan& plan);

/// `repeats` are one model's yoked sessions, whose trials are in the person's order.
Predictions predict(const Observations& person, const AnalysisPlan& plan,
                    std::span<const Dataset* const> repeats);

/// Replays one stored session through every model.
struct Replayed {
  std::vector<Predictions> predictions;
  std::vector<Dataset> first_showings;
};
Replayed replay(const std::filesystem::path& file, const Dataset& person, const Study& study,
                const std::vector<Simulant>& models, SimulationOptions options, bool with_traces);

/// Keeps the trials that have something to predict, in `person` and in each of `predictions`.
void keep_scorable(Observations& person, const AnalysisPlan& plan, std::span<Predictions> predictions);

}  // namespace panum
