#include "sessions/analysis/likelihoods.hpp"

#include <fmt/ranges.h>

#include "engine/trial/senses.hpp"
#include "stimuli/base/text.hpp"

namespace panum {

namespace {

double asked(const Likelihood& likelihood, const Task& task, const TrueSenses& senses,
             const Response& response) {
  const std::optional<double> value = likelihood(task, senses, response);
  if (!value) refuse("the model has a likelihood for only some of these trials");
  if (!std::isfinite(*value) || *value < 0) {
    refuse("the model's likelihood gave {}, which is no probability or density", *value);
  }
  return *value;
}

Eigen::ArrayXf probabilities_of(const Likelihood& likelihood, const Task& task, const TrueSenses& senses,
                                const std::vector<std::string>& options) {
  std::map<std::string, double> given;
  for (const std::string& option : options) given[option] = asked(likelihood, task, senses, option);
  given = checked_probabilities(std::move(given), options);
  Eigen::ArrayXf row(options.size());
  std::ranges::transform(options, row.begin(),
                         [&](const std::string& option) { return static_cast<float>(given.at(option)); });
  return row;
}

// On the task's scale.
double density_at(double number, const Likelihood& likelihood, const Task& task, const TrueSenses& senses,
                  const ScoredTrials& scored) {
  return asked(likelihood, task, senses, number) * (scored.plan->log_response ? number : 1);
}

Eigen::ArrayXf mean_of(const Likelihood& likelihood, const Task& task, const TrueSenses& senses,
                       const ScoredTrials& scored) {
  constexpr int cells = 160;
  double mass = 0;
  double sum = 0;
  for (int cell = 0; cell < cells; ++cell) {
    const double number =
        scored.off_scale(std::lerp(scored.range.low, scored.range.high, (cell + 0.5) / cells));
    const double density = density_at(number, likelihood, task, senses, scored);
    mass += density;
    sum += density * number;
  }
  return Eigen::ArrayXf::Constant(1, static_cast<float>(sum / mass));
}

}  // namespace

void SensedTrials::add(const Trial& trial, double ipd_mm) {
  const TrueSenses senses{.ipd_mm = ipd_mm, .fixated_distances_cm = fixated_distances_cm(trial.shown)};
  const Seed key = hash(
      fmt::format("{} {} {}", to_text(trial.task.settings.given()), ipd_mm, senses.fixated_distances_cm));
  const auto [entry, is_new] = known_.emplace(key, situations_.size());
  if (is_new) situations_.push_back({.task = trial.task, .senses = senses});
  situation_of_.push_back(entry->second);
}

std::optional<Basis> SensedTrials::basis(const Likelihood& likelihood, const ScoredTrials& scored) const {
  const auto& [task, senses] = at(0);
  if (task.kind() != AnswerKind::option && task.kind() != AnswerKind::number) return std::nullopt;
  if (!likelihood(task, senses, scored.at(0).response)) return std::nullopt;
  return task.kind() == AnswerKind::option ? Basis::probability : Basis::density;
}

Outputs SensedTrials::outputs(const Likelihood& likelihood, const ScoredTrials& scored,
                              const Places& trials) const {
  Outputs all(trials.size(), 1);
  const bool discrete = is_discrete(*scored.plan);
  const Eigen::ArrayXXf probabilities =
      discrete ? expectations(likelihood, scored, trials) : Eigen::ArrayXXf();
  for (Eigen::Index row = 0; const Eigen::Index i : trials) {
    if (discrete) {
      all(row, 0) = probability_output(probabilities(row, static_cast<Eigen::Index>(scored.given[i])));
    } else {
      const double number = scored.at(i).response.number().value();
      all(row, 0) = density_output(density_at(number, likelihood, at(i).task, at(i).senses, scored), scored);
    }
    ++row;
  }
  return all;
}

Eigen::ArrayXXf SensedTrials::expectations(const Likelihood& likelihood, const ScoredTrials& scored,
                                           const Places& trials) const {
  const bool discrete = is_discrete(*scored.plan);
  Eigen::ArrayXXf all(trials.size(), discrete ? scored.plan->options.size() : 1);
  std::map<const Situation*, Eigen::Index> first_row;
  for (Eigen::Index row = 0; const Eigen::Index i : trials) {
    const Situation& situation = at(i);
    const auto [first, is_new] = first_row.emplace(&situation, row);
    if (!is_new) {
      all.row(row) = all.row(first->second);
    } else if (discrete) {
      all.row(row) = probabilities_of(likelihood, situation.task, situation.senses, scored.plan->options);
    } else {
      all.row(row) = mean_of(likelihood, situation.task, situation.senses, scored);
    }
    ++row;
  }
  return all;
}

}  // namespace panum
