#include "models/distance/bayes_distance.hpp"

#include <algorithm>

#include "models/distance/fit.hpp"

namespace panum {
namespace {

// In the order of Estimator.
const std::vector<std::string> estimator_names{"peak", "log-peak", "likelihood", "median",
                                               "exponential-prior"};

class BayesDistance final : public Model {
 public:
  explicit BayesDistance(Parameters parameters) : parameters_(std::move(parameters)) {}

  [[nodiscard]] Needs needs() const override {
    Needs needs;
    needs.vergence_noise_half_deg = parameters_.number("sigma_half_deg");
    needs.tasks = {"distance", "farther", "adjust_distance"};
    return needs;
  }

  void begin(const Task& task, Rng rng) override {
    task_ = task;
    rng_ = rng;
    measured_.clear();
  }

  EyeVelocity step(const Glimpse& glimpse) override {
    ipd_mm_ = glimpse.ipd_mm;
    if (glimpse.half_vergence_rad && !glimpse.setting) measured_.push_back(*glimpse.half_vergence_rad);
    return {};
  }

  Reply respond() override {
    const DistanceObserver observer = distance_observer(parameters_, ipd_mm_);
    const DistanceReport report = distance_report(parameters_);
    const double estimate_cm = observer.estimate(measured_.back());
    Reply reply{{}, {{"measured_half_deg", degrees(measured_.back())}, {"estimate_cm", estimate_cm}}};
    const bool lapsed = rng_.chance(report.lapse);
    if (task_->kind() == AnswerKind::option) {
      reply.answer = (lapsed ? rng_.chance(0.5) : measured_.back() < measured_.front()) ? "second" : "first";
      return reply;
    }
    const double min_cm = task_->scale()->min;
    const double max_cm = task_->scale()->max;
    double answer_cm = 0;
    if (lapsed) {
      answer_cm = min_cm * std::pow(max_cm / min_cm, rng_.uniform());
    } else if (!task_->is_adjusted()) {
      answer_cm = report.gain * estimate_cm * std::exp(report.noise * rng_.normal());
    } else {
      // The probe is moved until its own noisy angle gives the wanted estimate.
      const double wanted = observer.measurement_for(task_->settings.number("ratio") * estimate_cm);
      answer_cm =
          observer.ipd_cm / 2 / std::tan(std::clamp(wanted - observer.sigma() * rng_.normal(), 1e-9, pi / 2));
    }
    reply.answer = std::clamp(answer_cm, min_cm, max_cm);
    return reply;
  }

 private:
  Parameters parameters_;
  std::optional<Task> task_;
  Rng rng_{0};
  double ipd_mm_ = 0;
  std::vector<double> measured_;
};

class DistanceLikelihood {
 public:
  explicit DistanceLikelihood(const Parameters& parameters)
      : parameters_(parameters), report_(distance_report(parameters)) {
    // With no noise the 400 cells of the density would be spikes.
    report_.noise = std::max(report_.noise, 0.02);
  }

  std::optional<double> operator()(const Task& task, const TrueSenses& senses, const Response& response) {
    const std::vector<double>& distances_cm = senses.fixated_distances_cm;
    if (task.is_adjusted() || distances_cm.empty()) return std::nullopt;
    const DistanceObserver observer = distance_observer(parameters_, senses.ipd_mm);
    const std::optional<Scale> scale = task.scale();
    if (!scale) {
      const double second = std::lerp(
          observer.chance_second_farther(distances_cm.front(), distances_cm.back()), 0.5, report_.lapse);
      return response.option() == "second" ? second : 1 - second;
    }
    report_.min_cm = scale->min;
    report_.max_cm = scale->max;
    constexpr std::size_t most_kept = 1000;
    if (densities_.size() > most_kept) densities_.clear();
    const auto density =
        densities_.try_emplace({senses.ipd_mm, distances_cm.back()}, observer, distances_cm.back()).first;
    return std::exp(density->second.log_density(response.number().value(), report_));
  }

 private:
  Parameters parameters_;
  DistanceReport report_;
  std::map<std::pair<double, double>, ReportDensity> densities_;  // by eye separation and distance
};

}  // namespace

DistanceObserver distance_observer(const Parameters& parameters, double ipd_mm) {
  const auto estimator =
      std::ranges::find(estimator_names, parameters.text("estimator")) - estimator_names.begin();
  return {parameters.number("sigma_half_deg"), ipd_mm / 10, static_cast<Estimator>(estimator),
          parameters.number("prior_length_cm")};
}

DistanceReport distance_report(const Parameters& parameters) {
  return {parameters.number("gain"), parameters.number("response_noise"), parameters.number("lapse")};
}

ModelType bayes_distance_model() {
  using P = Parameter;
  const DistanceObserver observer;
  const DistanceReport report;
  return {
      .name = "bayes-distance",
      .summary = "The most probable distance, given an unbiased but noisy vergence angle.",
      .parameters =
          {
              P::number("sigma_half_deg", observer.sigma_half_deg, 0.001, 20,
                        "noise on half the vergence angle")
                  .fitted_over(0.1, 5)
                  .as_nuisance(),
              P::number("gain", report.gain, 0.01, 100, "multiplies a typed answer")
                  .fitted_over(0.25, 4)
                  .as_nuisance(),
              P::number("response_noise", report.noise, 0, 3, "SD of the logarithm of a typed answer")
                  .fitted_over(0.03, 1)
                  .as_nuisance(),
              P::number("lapse", report.lapse, 0, 1, "proportion of answers given at random").as_lapse_rate(),
              P::choice("estimator", "peak", estimator_names, "how the posterior becomes one distance"),
              P::number("prior_length_cm", observer.prior_length_cm, 1, 1e5, "for the exponential prior"),
          },
      .prepare = [](const Parameters& parameters, std::string_view /*weights*/) -> ModelFactory {
        return [parameters] { return std::make_unique<BayesDistance>(parameters); };
      },
      .likelihood = [](const Parameters& parameters) -> Likelihood { return DistanceLikelihood(parameters); },
      // It assumes the published estimator, so another's sigma is not what it recovers.
      .direct_fit =
          DirectFit{.tasks = {"distance", "farther"},
                    .fit = fit_vergence_noise,
                    .recovers = [](const Parameters& truth) { return !truth.given().contains("estimator"); }},
      .measures = {{"estimate_cm", "the model's estimate of distance, before gain and response noise"},
                   {"measured_half_deg", "the noisy half vergence angle that the model sensed"}}};
}

}  // namespace panum
