#include "sessions/statistics/verdict.hpp"

#include <array>

#include "stimuli/base/statistics.hpp"
#include "stimuli/base/units.hpp"

namespace panum {

namespace {

// The lead that `one` would have over `other` by luck of the method, were they equally good.
double handicap(Group group, Eigen::Index one, Eigen::Index other) {
  // A parameter that is fitted to four fifths of the trials costs 0.5 / 0.8 on the whole held-out set.
  constexpr double cost_of_parameter = 0.625;
  double sum = 0;
  for (const PersonScores* person : group) {
    const bool is_reference = other >= person->models();
    const double more_fitted = person->fitted[other] - (is_reference ? 0 : person->fitted[one]);
    sum += cost_of_parameter * std::max(0.0, more_fitted) / static_cast<double>(person->trials) +
           std::max(person->sampling_bias[one], person->sampling_bias[other]);
  }
  return sum / static_cast<double>(group.size());
}

std::size_t trials_in(Group group) {
  std::size_t trials = 0;
  for (const PersonScores* person : group) trials += person->trials;
  return trials;
}

// A t test alone fails on few trials, where differences are far from normal. But at any size, a wrong model's
// likelihood is 20 times the true one's in at most 5% of studies (Royall 2000).
bool clearly_beats(Group group, Eigen::Index one, Eigen::Index other) {
  const Estimate lead = group_score(group, one, other);
  const double unearned = handicap(group, one, other);
  const double log_ratio = (lead.value - unearned) * static_cast<double>(trials_in(group));
  return lead.interval().low > unearned && log_ratio >= std::log(20.0);
}

}  // namespace

PersonScores::PersonScores(const Eigen::MatrixXd& scores)
    : trials(static_cast<std::size_t>(scores.rows())),
      mean(scores.colwise().mean()),
      fitted(Eigen::VectorXd::Zero(scores.cols())),
      sampling_bias(fitted) {
  const Eigen::MatrixXd centred = scores.rowwise() - mean.transpose();
  covariance = centred.transpose() * centred / std::max(1.0, static_cast<double>(trials) - 1);
}

std::vector<const PersonScores*> pointers_to(const std::vector<PersonScores>& people) {
  std::vector<const PersonScores*> pointers;
  std::ranges::transform(people, std::back_inserter(pointers),
                         [](const PersonScores& person) { return &person; });
  return pointers;
}

Estimate group_score(Group group, Eigen::Index column, std::optional<Eigen::Index> less) {
  Eigen::VectorXd contrast = Eigen::VectorXd::Unit(group.front()->mean.size(), column);
  if (less) contrast[*less] -= 1;
  const auto people = static_cast<double>(group.size());
  std::vector<double> means;
  double within = 0;
  for (const PersonScores* person : group) {
    means.push_back(contrast.dot(person->mean));
    within +=
        contrast.dot(person->covariance * contrast) / static_cast<double>(person->trials) / square(people);
  }
  // People's means scatter by their trials' noise at least. Two or three people say little of any more
  // scatter, so theirs is given the weight of six.
  const double trials = static_cast<double>(trials_in(group));
  const double from_trials = t_95(std::max(1.0, trials - people)) * std::sqrt(std::max(0.0, within));
  const double from_people = t_95(std::max(5.0, people - 1)) * standard_deviation(means) / std::sqrt(people);
  const double reach = std::max(from_trials, from_people);
  return {.value = mean(means), .exact_interval = Range{mean(means) - reach, mean(means) + reach}};
}

Verdict decide(Group group) {
  const PersonScores& first = *group.front();
  Eigen::VectorXd totals = Eigen::VectorXd::Zero(first.mean.size());
  for (const PersonScores* person : group) totals += person->mean;
  Verdict verdict;
  totals.head(first.models()).maxCoeff(&verdict.best);
  for (Eigen::Index model = 0; model < first.models(); ++model) {
    if (model != verdict.best && !clearly_beats(group, verdict.best, model)) verdict.rivals.push_back(model);
  }
  // People may differ much in their gaps, and leave no doubt that they have one.
  const Estimate gap = group_score(group, first.descriptive(), first.blind());
  if (gap.interval().low > 0 || gap.value * static_cast<double>(trials_in(group)) > 20) {
    const double blind = totals[first.blind()];
    verdict.gap_closed = (totals[verdict.best] - blind) / (totals[first.descriptive()] - blind);
  }
  const bool is_short_of_descriptive =
      group_score(group, first.descriptive(), verdict.best).interval().low > 0;
  if (trials_in(group) < Verdict::fewest_trials) {
    verdict.reason = Verdict::Reason::too_little_data;
    verdict.gap_closed.reset();
  } else if (!clearly_beats(group, verdict.best, first.blind())) {
    verdict.reason = Verdict::Reason::no_better_than_blind;
  } else if (verdict.gap_closed.value_or(1) < 0.5 && is_short_of_descriptive) {
    verdict.reason = Verdict::Reason::far_from_descriptive;
  } else {
    verdict.kind = verdict.rivals.empty() ? Verdict::Kind::winner : Verdict::Kind::undecided;
  }
  return verdict;
}

std::string_view name_of(Verdict::Kind kind) {
  return std::array{"winner", "undecided", "none"}[static_cast<std::size_t>(kind)];
}

std::string_view name_of(Verdict::Reason reason) {
  return std::array{"too_little_data", "no_better_than_blind",
                    "far_from_descriptive"}[static_cast<std::size_t>(reason)];
}

}  // namespace panum
