#include "models/distance/estimator.hpp"

#include <Eigen/Core>
#include <boost/math/tools/roots.hpp>

#include "stimuli/base/gaussian.hpp"

namespace panum {
namespace {

constexpr int cells = 400;

template <class Rising>
double root_of(Rising rising, double low, double high) {
  if (rising(low) >= 0) return low;
  if (rising(high) <= 0) return high;
  const auto bracket =
      boost::math::tools::bisect(rising, low, high, boost::math::tools::eps_tolerance<double>(50));
  return (bracket.first + bracket.second) / 2;
}

// The Jacobian from angle to distance pulls the peak nearer, by this many times sigma^2 / tan(angle).
double jacobian_pull(Estimator estimator) {
  if (estimator == Estimator::peak) return 2;
  return estimator == Estimator::log_peak ? 1 : 0;
}

// Calls visit(measurement, probability) for the cells within six SDs of the true angle.
template <class Visit>
void for_each_measurement(const DistanceObserver& observer, double distance_cm, Visit visit) {
  const double angle = observer.angle(distance_cm);
  const double low = std::max(0.0, angle - 6 * observer.sigma());
  const double step = (std::min(pi / 2, angle + 6 * observer.sigma()) - low) / cells;
  const Eigen::Array<double, cells, 1> measured =
      low + step * Eigen::Array<double, cells, 1>::LinSpaced(0.5, cells - 0.5);
  Eigen::Array<double, cells, 1> weights = (-((measured - angle) / observer.sigma()).square() / 2).exp();
  weights /= weights.sum();
  for (int j = 0; j < cells; ++j) visit(measured[j], weights[j]);
}

}  // namespace

double DistanceObserver::posterior(double distance_cm, double measured) const {
  const double h = ipd_cm / 2;
  return AngleNoise{measured, sigma()}.density(angle(distance_cm)) * h / (square(h) + square(distance_cm));
}

double DistanceObserver::estimate(double measured) const {
  const double h = ipd_cm / 2;
  if (estimator == Estimator::median) return h / std::tan(AngleNoise{measured, sigma()}.quantile(0.5));
  if (estimator == Estimator::exponential_prior) {
    return h / std::tan(root_of([&](double t) { return measurement_for(h / std::tan(t)) - measured; }, 1e-9,
                                pi / 2));
  }
  // Newton's method on t - measured = pull / tan(t), from the small-angle root.
  const double pull = jacobian_pull(estimator) * square(sigma());
  double t = (measured + std::sqrt(square(measured) + 4 * pull)) / 2;
  for (int i = 0; i < 5 && pull > 0; ++i) {
    const double cotangent = 1 / std::tan(t);
    const double step = (t - measured - pull * cotangent) / (1 + pull * (1 + square(cotangent)));
    t -= step;
    if (std::abs(step) < 1e-8 * t) break;
  }
  return h / std::tan(t);
}

double DistanceObserver::measurement_for(double estimate_cm) const {
  const double h = ipd_cm / 2;
  const double t = angle(estimate_cm);
  if (estimator == Estimator::median) {
    return root_of([&](double measured) { return estimate_cm - estimate(measured); }, -5 * sigma(), pi / 2);
  }
  if (estimator == Estimator::exponential_prior) {
    return t - square(sigma() / std::sin(t)) * h / prior_length_cm;
  }
  return t - jacobian_pull(estimator) * square(sigma()) * estimate_cm / h;
}

double DistanceObserver::density(double estimate_cm, double distance_cm) const {
  const double measured = measurement_for(estimate_cm);
  if (measured <= 0) return 0;
  const double step_cm = 1e-5 * estimate_cm;
  const double slope =
      (measurement_for(estimate_cm - step_cm) - measurement_for(estimate_cm + step_cm)) / (2 * step_cm);
  return AngleNoise{angle(distance_cm), sigma()}.density(measured) * slope;
}

double DistanceObserver::chance_second_farther(double first_cm, double second_cm) const {
  const AngleNoise second{angle(second_cm), sigma()};
  double chance = 0;
  for_each_measurement(*this, first_cm,
                       [&](double measured, double weight) { chance += weight * second.cdf(measured); });
  return chance;
}

ReportDensity::ReportDensity(const DistanceObserver& observer, double distance_cm) {
  for_each_measurement(observer, distance_cm, [&](double measured, double weight) {
    weights_.push_back(weight);
    log_estimates_.push_back(std::log(observer.estimate(measured)));
  });
}

double ReportDensity::log_density(double report_cm, const DistanceReport& report) const {
  using Cells = Eigen::Map<const Eigen::Array<double, cells, 1>>;
  const double log_report = std::log(report_cm / report.gain);
  // Single precision doubles the speed, and its error is far below that of the 400 cells. The floor keeps out
  // denormals.
  const Eigen::Array<float, cells, 1> z =
      ((Cells(log_estimates_.data()) - log_report) * (1 / report.noise)).cast<float>();
  const double sum = (Cells(weights_.data()).cast<float>() * (-0.5F * z.square()).max(-50.0F).exp()).sum();
  const double attentive = sum * normal_density(0) / report.noise;
  return std::log(((1 - report.lapse) * attentive + report.lapse / std::log(report.max_cm / report.min_cm)) /
                  report_cm);
}

}  // namespace panum
