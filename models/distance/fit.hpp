// Vergence noise from judgements of distance, by the exact likelihood of the Bayesian observer.
#pragma once

#include <array>
#include <span>

#include "models/api/likelihood.hpp"
#include "models/distance/estimator.hpp"
#include "stimuli/base/optimise.hpp"

namespace panum {

struct DistanceTrial {
  double distance_cm, report_cm;
};

struct IntervalTrial {
  double first_cm, second_cm;
  bool second_farther;
};

struct SigmaFit {
  double sigma_half_deg = 0;
  /// 95%, by profile likelihood.
  Range interval;
  double response_noise = 0, gain = 1;
  double log_likelihood = 0;
  /// A parameter ended at the limit of its range, so the model does not suit these data.
  bool on_bound = false;
};

double log_likelihood(std::span<const DistanceTrial> trials, const DistanceObserver& observer,
                      const DistanceReport& report);

/// With the gain fixed at 1, a person's scale error passes for noise; report both.
SigmaFit fit_sigma(std::span<const DistanceTrial> trials, double ipd_cm, bool free_gain,
                   bool with_interval = true,
                   Range answers_cm = {DistanceReport().min_cm, DistanceReport().max_cm});
SigmaFit fit_sigma(std::span<const IntervalTrial> trials, double ipd_cm);

/// Sigma from typed distances, with and without a free gain, or from which of two was farther.
DirectFit::Result fit_vergence_noise(const DirectFit::Data& data);

struct MeansFit {
  double sigma_half_deg, rmse_cm;
};
/// Unweighted least squares of the observer's peak curve to group means.
MeansFit fit_means(std::span<const DistanceTrial> means, DistanceObserver observer = {});

/// Viguier, Clement and Trotter (2001), Perception 30:115-124, as listed in Scarfe and Hibbard's analysis
/// code.
inline constexpr std::array<DistanceTrial, 5> viguier_means{
    {{20, 21}, {30, 30.5}, {40, 37.5}, {60, 49.5}, {80, 55.5}}};

}  // namespace panum
