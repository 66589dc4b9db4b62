// Distance from a noisy half vergence angle, after Scarfe and Hibbard. Distances are in cm, angles in
// radians.
#pragma once

#include <span>
#include <vector>

#include "stimuli/base/units.hpp"

namespace panum {

enum class Estimator {
  peak,               // of the posterior over distance: the published observer
  log_peak,           // of the posterior over log distance, nearly
  likelihood,         // unbiased when there is no noise
  median,             // of the posterior, whose mean is infinite
  exponential_prior,  // the likelihood times exp(-distance / prior_length_cm)
};

struct DistanceObserver {
  double sigma_half_deg = 1.25;
  double ipd_cm = 6.5;
  Estimator estimator = Estimator::peak;
  double prior_length_cm = 100;

  [[nodiscard]] double sigma() const { return radians(sigma_half_deg); }
  [[nodiscard]] double angle(double distance_cm) const { return half_vergence_rad(ipd_cm, distance_cm); }

  [[nodiscard]] double posterior(double distance_cm, double measured) const;
  [[nodiscard]] double estimate(double measured) const;
  /// The inverse of `estimate`; negative for a distance above the ceiling `estimate(0)`.
  [[nodiscard]] double measurement_for(double estimate_cm) const;
  /// The estimate when the noise happens to be zero, which is the published curve.
  [[nodiscard]] double peak_curve(double distance_cm) const { return estimate(angle(distance_cm)); }
  /// Of the estimate over trials at one distance.
  [[nodiscard]] double density(double estimate_cm, double distance_cm) const;
  [[nodiscard]] double chance_second_farther(double first_cm, double second_cm) const;
};

/// From an estimate to the number given: gain * estimate * exp(noise * z), or a log-uniform guess on a lapse.
struct DistanceReport {
  double gain = 1;
  double noise = 0.15;
  double lapse = 0.02;
  double min_cm = 1, max_cm = 1000;
};

/// The exact density of reports of one distance, with the measurement summed over 400 cells.
class ReportDensity {
 public:
  ReportDensity(const DistanceObserver& observer, double distance_cm);
  [[nodiscard]] double log_density(double report_cm, const DistanceReport& report) const;

 private:
  std::vector<double> weights_, log_estimates_;
};

}  // namespace panum
