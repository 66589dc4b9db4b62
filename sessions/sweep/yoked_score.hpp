#pragma once

#include "sessions/analysis/dataset.hpp"

namespace panum {

/// A person's held-out log likelihood per trial under one setting of a model, from that model's stored
/// `repeats` of their session. Only a lapse rate, and any report noise, is fitted. Nothing if the person gave
/// nothing to predict.
std::optional<double> yoked_score(const Database& people, const Dataset& person, const AnalysisPlan& plan,
                                  const Database& results, const std::vector<Session>& repeats,
                                  const Registry& registry);

/// Whether those repeats are too few to say how probable each response is.
bool are_too_few(const std::vector<Session>& repeats, const Registry& registry);

}  // namespace panum
