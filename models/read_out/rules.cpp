#include "models/read_out/rules.hpp"
#include "stimuli/base/count_up.hpp"

#include <numeric>

namespace panum {
namespace {

// A baseline that chance could have given is taken as 0. Practice is easy, so its sampling error would
// otherwise be a large bias at threshold.
constexpr float significant_errors = 4;

// A column for each option.
Eigen::MatrixXf means_by_option(const Eigen::MatrixXf& values, const Examples& examples) {
  Eigen::MatrixXf sums = Eigen::MatrixXf::Zero(values.rows(), examples.options);
  Eigen::VectorXf counts = Eigen::VectorXf::Zero(examples.options);
  for (Eigen::Index i = 0; const int option : examples.right) {
    sums.col(option) += values.col(i++);
    counts[option] += 1;
  }
  return sums * counts.cwiseInverse().asDiagonal();
}

// For each row of values, what the options have in common.
Eigen::VectorXf baselines(const Eigen::MatrixXf& values, const Examples& examples) {
  const Eigen::MatrixXf means = means_by_option(values, examples);
  Eigen::ArrayXf squares = Eigen::ArrayXf::Zero(values.rows());
  for (Eigen::Index i = 0; const int option : examples.right) {
    squares += (values.col(i++) - means.col(option)).array().square();
  }
  const Eigen::ArrayXf standard_errors = squares.sqrt() / static_cast<float>(values.cols());
  const Eigen::ArrayXf common = means.rowwise().mean();
  return (common.abs() > significant_errors * standard_errors).select(common, 0);
}

// What the right interval has that the others lack, if each option means this phase.
Eigen::VectorXf target_in(const Eigen::MatrixXf& means, std::span<const int> phase_of_option,
                          Eigen::Index length) {
  Eigen::VectorXf target = Eigen::VectorXf::Zero(length);
  for (Eigen::Index option = 0; const int right_phase : phase_of_option) {
    for (const int phase : phase_of_option) {
      target += means.col(option).segment(right_phase * length, length) -
                means.col(option).segment(phase * length, length);
    }
    ++option;
  }
  return target;
}

// True intervals vary alike over practice. A cue and a stimulus do not.
bool vary_alike(const Examples& examples, std::span<const int> phases, const Eigen::VectorXf& target) {
  constexpr float widest_ratio = 2.5;
  std::vector<float> spreads;
  for (const int phase : phases) {
    const Eigen::ArrayXf responses =
        examples.units.middleRows(phase * target.size(), target.size()).transpose() * target;
    spreads.push_back(std::sqrt((responses - responses.mean()).square().sum()));
  }
  return std::ranges::max(spreads) < widest_ratio * std::ranges::min(spreads);
}

}  // namespace

std::optional<Templates> strongest_interval(const Examples& examples, double weakest_weight) {
  constexpr Eigen::Index most_phases = 7;
  if (examples.phases < examples.options || examples.phases > most_phases) return std::nullopt;
  const Eigen::Index length = examples.units.rows() / examples.phases;
  const Eigen::MatrixXf means = means_by_option(examples.units, examples);
  Eigen::VectorXf target = Eigen::VectorXf::Zero(length);
  std::vector<int> phase_of_option;
  std::vector<int> order = count_up(static_cast<int>(examples.phases));
  do {
    const std::span<const int> phases(order.data(), static_cast<std::size_t>(examples.options));
    if (Eigen::VectorXf found = target_in(means, phases, length); found.norm() > target.norm()) {
      target = std::move(found);
      phase_of_option.assign_range(phases);
    }
    // The order of the phases that no option means does not matter.
    std::reverse(order.begin() + examples.options, order.end());
  } while (std::ranges::next_permutation(order).found);
  if (phase_of_option.empty()) return std::nullopt;
  target = strong_weights(target, weakest_weight).normalized();
  if (!vary_alike(examples, phase_of_option, target)) return std::nullopt;

  Templates templates{.weights = Eigen::MatrixXf::Zero(examples.units.rows(), examples.options),
                      .offsets = Eigen::VectorXf::Zero(examples.options),
                      .options = count_up(examples.options)};
  for (Eigen::Index option = 0; const int phase : phase_of_option) {
    templates.weights.col(option++).segment(phase * length, length) = target;
  }
  return templates;
}

std::optional<Templates> nearest_mean(const Examples& examples, double weakest_weight) {
  const Eigen::MatrixXf means = means_by_option(examples.units, examples);
  Templates templates{.weights = means.colwise() - means.rowwise().mean(),
                      .options = count_up(examples.options)};
  for (auto weights : templates.weights.colwise()) weights = strong_weights(weights, weakest_weight);
  const Eigen::MatrixXf responses = templates.weights.transpose() * examples.units;
  // Each boundary lies halfway between two options' means.
  templates.offsets =
      -baselines(responses, examples) - templates.weights.colwise().squaredNorm().transpose() / 2;
  return templates;
}

std::optional<Templates> nearest_example(const Examples& examples, double /*weakest_weight*/) {
  std::vector<int> order = count_up(static_cast<int>(examples.units.cols()));
  std::ranges::stable_sort(order, {}, [&](int i) { return examples.right[static_cast<std::size_t>(i)]; });
  const Eigen::VectorXf common = baselines(examples.units, examples);
  Templates templates{.weights = Eigen::MatrixXf(examples.units.rows(), examples.units.cols())};
  for (Eigen::Index column = 0; const int i : order) {
    templates.weights.col(column++) = (examples.units.col(i) - common).normalized();
    templates.options.push_back(examples.right[static_cast<std::size_t>(i)]);
  }
  templates.offsets = -templates.weights.transpose() * common;
  return templates;
}

}  // namespace panum
