#include "sessions/analysis/showings.hpp"

#include "stimuli/base/gaussian.hpp"

namespace panum {

namespace {

// 1 where a number is the person's.
Eigen::ArrayXd nearness(const std::vector<double>& numbers, double given, double sd) {
  const Eigen::Map<const Eigen::ArrayXd> all(numbers.data(), std::ssize(numbers));
  return (-((all - given) / sd).square() / 2).max(-50).exp();
}

template <class MeanOf>
Eigen::ArrayXf for_each_noise(const std::vector<double>& numbers, const ScoredTrials& scored,
                              Eigen::Index trial, MeanOf mean_of) {
  Eigen::ArrayXf outputs(columns_of(Basis::numbers));
  for (Eigen::Index column = 0; column < outputs.size(); ++column) {
    const double sd = std::max(report_noise_of(column, scored), scored.rounding[trial]);
    const double density = numbers.empty()
                               ? scored.by_guessing[trial]
                               : mean_of(nearness(numbers, scored.given[trial], sd)) * normal_density(0) / sd;
    outputs[column] = density_output(density, scored);
  }
  return outputs;
}

}  // namespace

std::vector<double> probabilities_in(const Response& response, const Values& measures,
                                     const AnalysisPlan& plan) {
  std::map<std::string, double> stated;
  for (const std::string& option : plan.options) {
    const auto found = measures.find(std::string(probability_prefix) + option);
    if (found != measures.end()) stated[option] = std::get<double>(found->second);
  }
  if (stated.empty() && response.option()) stated[*response.option()] = 1;
  std::vector<double> probabilities(plan.options.size(), 1 / static_cast<double>(plan.options.size()));
  if (stated.empty()) return probabilities;
  stated = checked_probabilities(std::move(stated), plan.options);
  std::ranges::transform(plan.options, probabilities.begin(),
                         [&](const std::string& option) { return stated.at(option); });
  return probabilities;
}

Showings::Showings(const ScoredTrials& scored, Eigen::Index trial, std::size_t fewest)
    : scored_(scored), trial_(trial), fewest_(fewest), is_discrete_(is_discrete(*scored.plan)) {}

void Showings::add(double value) {
  values_.push_back(value);
  if (is_discrete_) {
    hits_ += value;
  } else if (values_.size() == fewest_) {
    // Kernels of under half the model's own SD would hardly widen its answers.
    reach_ = 0.4 * (quantile(values_, 0.84) - quantile(values_, 0.16)) / 2;
    if (reach_ > 0) hits_ = nearness(values_, scored_.given[trial_], reach_).sum();
  } else if (reach_ > 0) {
    hits_ += nearness({value}, scored_.given[trial_], reach_).sum();
  }
}

bool Showings::are_enough() const {
  if (values_.size() < fewest_) return false;
  const bool has_no_scatter = !is_discrete_ && reach_ == 0;
  return has_no_scatter || 2 * hits_ >= static_cast<double>(fewest_) ||
         values_.size() >= most_times * fewest_;
}

// The logarithm of a fixed number's mean is too low by half its squared relative error. Stopping at the last
// hit makes it too high by as much.
double Showings::corrected_mean(const Eigen::ArrayXd& weights) const {
  const auto count = static_cast<double>(weights.size());
  const double average = weights.mean();
  if (average == 0 || weights.size() == 1) return average;
  const double relative_variance = (weights / average - 1).square().sum() / (count - 1) / count;
  const bool stopped_at_a_hit = values_.size() > fewest_ && values_.size() < most_times * fewest_;
  return std::min(1.0, average * std::exp((stopped_at_a_hit ? -1 : 1) * relative_variance / 2));
}

Eigen::ArrayXf Showings::outputs() const {
  const auto mean_of = [&](const Eigen::ArrayXd& weights) { return corrected_mean(weights); };
  if (!is_discrete_) return for_each_noise(values_, scored_, trial_, mean_of);
  const Eigen::Map<const Eigen::ArrayXd> weights(values_.data(), std::ssize(values_));
  return Eigen::ArrayXf::Constant(1, probability_output(mean_of(weights)));
}

float output_from_count(double hits, double answers, const AnalysisPlan& plan) {
  return probability_output((hits + 1 / static_cast<double>(plan.options.size())) / (answers + 1));
}

Eigen::ArrayXf outputs_from_numbers(const std::vector<double>& numbers, const ScoredTrials& scored,
                                    Eigen::Index trial) {
  return for_each_noise(numbers, scored, trial, [](const Eigen::ArrayXd& weights) { return weights.mean(); });
}

}  // namespace panum
