#include "sessions/analysis/scoring.hpp"

#include <Eigen/Core>

#include "stimuli/base/gaussian.hpp"
#include "stimuli/base/statistics.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

constexpr int folds = 5;
constexpr std::array lapses{0.002, 0.005, 0.01, 0.02, 0.04, 0.07, 0.1, 0.15,
                            0.2,   0.3,   0.4,  0.5,  0.65, 0.8,  0.9, 1.0};

// `prior_count` imagined responses, spread evenly, keep a few repeats from predicting certainty.
double probability_of(const std::string& option, const Prediction& prediction, std::size_t options,
                      double prior_count) {
  if (!prediction.probabilities.empty()) {
    const auto found = prediction.probabilities.find(option);
    return found == prediction.probabilities.end() ? 0 : found->second;
  }
  const auto count = static_cast<double>(std::ranges::count(prediction.responses, option));
  return (count + prior_count / static_cast<double>(options)) /
         (static_cast<double>(prediction.responses.size()) + prior_count);
}

// Whole conditions after an adaptive procedure, or else whole blocks, or single trials if there is only one
// of those.
std::vector<int> fold_of_each(const Observations& person, const AnalysisPlan& plan) {
  std::vector<int> fold;
  const auto deal = [&](const auto& unit_of) {
    std::map<std::string, int> number_of;
    fold.clear();
    for (const Observation& trial : person)
      fold.push_back(number_of.emplace(unit_of(trial), number_of.size()).first->second % folds);
    return number_of.size() > 1;
  };
  if (plan.is_adaptive && deal([&](const Observation& trial) { return condition_of(plan, trial); }))
    return fold;
  if (deal([](const Observation& trial) { return std::to_string(trial.block); })) return fold;
  for (std::size_t i = 0; i < fold.size(); ++i) fold[i] = static_cast<int>(i % folds);
  return fold;
}

double without_lapses(double likelihood, const Prediction& prediction, double by_chance) {
  const double rate = prediction.lapse_is_fixed || prediction.lapse_rate >= 1 ? 0 : prediction.lapse_rate;
  return std::max(0.0, likelihood - rate * by_chance) / (1 - rate);
}

// A fixed rate is in the predictions already. The least on the grid keeps one surprise from scoring minus
// infinity.
std::vector<double> lapses_to_try(const Prediction& prediction) {
  if (!prediction.lapse_is_fixed) return {lapses.begin(), lapses.end()};
  return {std::max(0.0, lapses.front() - prediction.lapse_rate)};
}

double on_scale(const AnalysisPlan& plan, double number) {
  return plan.log_response ? std::log(number) : number;
}

Range range_of(const Observations& person, const AnalysisPlan& plan) {
  if (plan.range.low < plan.range.high) {
    return {on_scale(plan, plan.range.low), on_scale(plan, plan.range.high)};
  }
  Range range{HUGE_VAL, -HUGE_VAL};
  for (const Observation& trial : person) {
    range = {std::min(range.low, *scored_number(plan, trial)),
             std::max(range.high, *scored_number(plan, trial))};
  }
  return {range.low, std::max(range.high, range.low + 1e-6)};
}

// The likelihood of each trial before lapses: one column, or one for each report noise.
Eigen::ArrayXXd likelihoods(const Observations& person, const AnalysisPlan& plan,
                            const Predictions& predictions, const Eigen::ArrayXd& chance) {
  const bool needs_noise = !is_discrete(plan) && !predictions.front().density;
  const Range range = needs_noise ? range_of(person, plan) : Range{};
  Eigen::ArrayXXd table(person.size(), needs_noise ? 20 : 1);
  for (std::size_t i = 0; i < person.size(); ++i) {
    const Prediction& prediction = predictions[i];
    const auto row = static_cast<Eigen::Index>(i);
    if (is_discrete(plan)) {
      const std::size_t options = plan.options.size();
      const double probability = probability_of(*person[i].response.option(), prediction, options, 1);
      table(row, 0) = without_lapses(probability, prediction, 1 / static_cast<double>(options));
    } else if (prediction.density) {
      table.row(row) = without_lapses(*prediction.density, prediction, chance[row]);
    } else if (prediction.numbers.empty()) {
      table.row(row) = chance[row];
    } else {
      const double given = *scored_number(plan, person[i]);
      const Eigen::ArrayXd noise =
          (range.high - range.low) *
          Eigen::ArrayXd::LinSpaced(table.cols(), std::log(0.002), std::log(0.5)).exp();
      table.row(row) = 0;
      for (const double number : prediction.numbers) {
        const Eigen::ArrayXd z = (on_scale(plan, given) - on_scale(plan, number)) / noise;
        table.row(row) += ((-z.square() / 2).max(-300).exp() / noise).transpose();
      }
      table.row(row) *= normal_density(0) / static_cast<double>(prediction.numbers.size()) /
                        (plan.log_response ? given : 1);
    }
  }
  return table;
}

}  // namespace

bool is_discrete(const AnalysisPlan& plan) { return plan.task_type().kind == AnswerKind::option; }

std::optional<double> scored_number(const AnalysisPlan& plan, const Observation& trial) {
  if (plan.range.low < plan.range.high) return trial.response.number();
  return trial.number(plan.measure);
}

std::vector<double> chance_log_likelihoods(const Observations& person, const AnalysisPlan& plan) {
  const Range range =
      is_discrete(plan) ? Range{0, static_cast<double>(plan.options.size())} : range_of(person, plan);
  std::vector<double> values;
  for (const Observation& trial : person) {
    // An import may record only right and wrong, of a task with any number of alternatives.
    if (plan.guess > 0 && trial.answer && is_discrete(plan)) {
      values.push_back(std::log(trial.is_correct() ? *plan.guess : (1 - *plan.guess) / (range.high - 1)));
      continue;
    }
    values.push_back(-std::log(range.high - range.low) -
                     (plan.log_response ? std::log(*scored_number(plan, trial)) : 0));
  }
  return values;
}

HeldOut held_out(const Observations& person, const AnalysisPlan& plan,
                 std::span<const Predictions> candidates) {
  const std::vector<int> fold = fold_of_each(person, plan);
  HeldOut result{chance_log_likelihoods(person, plan)};
  const Eigen::ArrayXd chance =
      Eigen::Map<Eigen::ArrayXd>(result.log_likelihoods.data(), std::ssize(person)).exp();
  Eigen::Array<double, folds, 1> best_without = Eigen::Array<double, folds, 1>::Constant(-HUGE_VAL);
  double best_total = -HUGE_VAL;
  for (std::size_t candidate = 0; candidate < candidates.size(); ++candidate) {
    const Eigen::ArrayXXd table = likelihoods(person, plan, candidates[candidate], chance);
    for (const auto& column : table.colwise()) {
      for (const double lapse : lapses_to_try(candidates[candidate].front())) {
        const Eigen::ArrayXd logs = ((1 - lapse) * column + lapse * chance).log();
        Eigen::Array<double, folds, 1> without = Eigen::Array<double, folds, 1>::Constant(logs.sum());
        if (without[0] > best_total) {
          std::tie(best_total, result.best_candidate) = std::pair(without[0], candidate);
        }
        for (std::size_t i = 0; i < fold.size(); ++i) without[fold[i]] -= logs[static_cast<Eigen::Index>(i)];
        for (std::size_t i = 0; i < fold.size(); ++i) {
          if (without[fold[i]] > best_without[fold[i]]) {
            result.log_likelihoods[i] = logs[static_cast<Eigen::Index>(i)];
          }
        }
        best_without = best_without.max(without);
      }
    }
  }
  return result;
}

std::string stratum_of(const Observation& trial, const AnalysisPlan& plan) {
  // A bias towards one key also makes errors agree, unless each right answer is taken apart.
  std::string condition = fmt::format("{}/{}", condition_of(plan, trial), trial.answer.value_or(""));
  for (const std::string& name : plan.varied) condition += "/" + to_text(trial.values.at(name));
  return condition;
}

std::optional<Estimate> error_consistency(const Observations& person, const AnalysisPlan& plan,
                                          const Predictions& other, Rng rng) {
  if (!is_discrete(plan)) return std::nullopt;
  // For each trial, the person's category and the other's chance of each: right or wrong, or else the
  // options.
  struct Pair {
    Eigen::ArrayXd own, others;
  };
  std::map<std::string, std::vector<Pair>> conditions;
  for (std::size_t i = 0; i < person.size(); ++i) {
    if (other[i].probabilities.empty() && other[i].responses.empty()) continue;
    const Observation& trial = person[i];
    Pair pair{Eigen::ArrayXd::Zero(std::ssize(plan.options)), Eigen::ArrayXd::Zero(std::ssize(plan.options))};
    for (std::size_t k = 0; k < plan.options.size(); ++k) {
      const auto category =
          static_cast<Eigen::Index>(trial.answer ? std::size_t{plan.options[k] == trial.answer} : k);
      pair.own[category] += plan.options[k] == trial.response.option() ? 1 : 0;
      pair.others[category] += probability_of(plan.options[k], other[i], plan.options.size(), 0);
    }
    conditions[stratum_of(trial, plan)].push_back(std::move(pair));
  }
  std::vector<double> beyond_chance;
  double room = 0;
  for (const auto& [name, pairs] : conditions) {
    if (pairs.size() < 2) continue;
    const auto count = static_cast<double>(pairs.size());
    Pair means{pairs[0].own * 0, pairs[0].own * 0};
    for (const Pair& pair : pairs) means = {means.own + pair.own / count, means.others + pair.others / count};
    for (const Pair& pair : pairs) {
      beyond_chance.push_back(((pair.own - means.own) * (pair.others - means.others)).sum());
    }
    room += count * (1 - (means.own * means.others).sum());
  }
  if (room < 1e-9 ||
      std::ranges::all_of(beyond_chance, [](double value) { return std::abs(value) < 1e-12; })) {
    return std::nullopt;
  }
  const double scale = static_cast<double>(beyond_chance.size()) / room;
  for (double& value : beyond_chance) value *= scale;
  return estimate_mean(beyond_chance, rng);
}

}  // namespace panum
