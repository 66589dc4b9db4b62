#include "sessions/analysis/group_fit.hpp"

#include <tbb/parallel_for.h>

#include <atomic>
#include <boost/math/distributions/students_t.hpp>

#include "sessions/analysis/formulas.hpp"
#include "stimuli/base/text.hpp"

namespace panum {

namespace {

// The plan for everyone's trials together: one person's y may happen to be all ones and zeros.
AnalysisPlan apply_to_all(std::vector<PersonTrials>& people, const AnalysisPlan& plan) {
  std::optional<AnalysisPlan> applied;
  for (PersonTrials& person : people) {
    AnalysisPlan own = apply_formulas(person.trials, plan);
    if (!applied || own.score != AnalysisPlan::Score::proportion) applied = std::move(own);
  }
  return applied.value();
}

// Someone with no curve is given the points themselves, which would not compare with the others' values.
bool has_curves(const GroupFit& group) {
  return std::ranges::any_of(group.people, [](const GroupFit::Person& person) {
    return std::ranges::any_of(person.fits.conditions, [&](const auto& entry) {
      const auto points = person.data.find(entry.first);
      const bool has_levels = points != person.data.end() && points->second.size() > 1;
      return !entry.second.is_point && (entry.second.failure.empty() || has_levels);
    });
  });
}

// A name that suits a column.
std::string name_of(const FittedValue& value, const Fits::Condition& condition, const AnalysisPlan& plan) {
  if (condition.is_point && value.name == plan.y_label()) {
    if (plan.score == AnalysisPlan::Score::proportion) return "proportion";
    return plan.method == "median" ? "median" : "mean";
  }
  return value.name;
}

void add_rows(const GroupFit::Person& person, bool of_points, GroupFit& group) {
  std::map<Values, GroupFit::Row> rows;
  for (const auto& [label, condition] : person.fits.conditions) {
    if (condition.is_point != of_points) continue;
    GroupFit::Row& row = rows[condition.factors];
    row.failure = condition.failure;
    for (const std::string& note : condition.notes) {
      if (row.failure.empty()) {
        row.warnings.push_back(condition.variant.empty() ? note : condition.variant + ": " + note);
      }
    }
  }
  for (const FittedValue& value : person.fits.values) {
    const Fits::Condition& condition = person.fits.conditions.at(value.condition);
    if (condition.is_point != of_points) continue;
    std::map<std::string, Estimate>& values = rows[condition.factors].values;
    std::string name = name_of(value, condition, group.plan);
    if (values.contains(name)) name += "_" + replace_all(condition.variant, " ", "_");
    values[name] = {.value = value.value,
                    .exact_interval = value.interval.value_or(Range{value.value, value.value}),
                    .has_interval = value.interval.has_value()};
    if (!std::ranges::contains(group.names, name)) group.names.push_back(name);
  }
  for (auto& [factors, row] : rows) {
    row.observer = person.observer;
    row.factors = factors;
    group.rows.push_back(std::move(row));
  }
}

// On the scale on which it is averaged.
Estimate scaled(const Estimate& estimate, double (*scale)(double)) {
  const Range ends = estimate.interval();
  return {.value = scale(estimate.value),
          .exact_interval = Range{scale(ends.low), scale(ends.high)},
          .has_interval = estimate.has_interval};
}
Estimate onto_scale(const Estimate& estimate, bool is_ratio) {
  return is_ratio ? scaled(estimate, [](double x) { return std::log(x); }) : estimate;
}
Estimate off_scale(const Estimate& estimate, bool is_ratio) {
  return is_ratio ? scaled(estimate, [](double x) { return std::exp(x); }) : estimate;
}

// A fitted curve's parameters have the user's own names.
bool is_proportion(const std::string& name, const AnalysisPlan& plan) {
  if (name == "proportion") return plan.score == AnalysisPlan::Score::proportion;
  return plan.method != "curve" && (name == "lapse" || name == "guess" || name == "eta");
}

Estimate within_0_and_1(const Estimate& estimate) {
  return scaled(estimate, [](double x) { return std::clamp(x, 0.0, 1.0); });
}

using RowsByCondition =
    std::map<Values, std::map<std::string, const GroupFit::Row*>>;  // and then by observer

GroupFit::Row mean_of(const Values& factors, const RowsByCondition::mapped_type& rows,
                      const GroupFit& group) {
  GroupFit::Row mean{.factors = factors};
  for (const std::string& name : group.names) {
    std::vector<double> values;
    const Estimate* last = nullptr;
    for (const auto& [observer, row] : rows) {
      if (!row->values.contains(name)) continue;
      last = &row->values.at(name);
      values.push_back(onto_scale(*last, group.is_ratio(name)).value);
    }
    if (name == group.names.front()) mean.people = values.size();
    if (last == nullptr || name.starts_with("deviance")) continue;
    mean.values[name] =
        values.size() == 1 ? *last : off_scale(estimate_mean(values, Rng(0)), group.is_ratio(name));
    if (is_proportion(name, group.plan)) mean.values[name] = within_0_and_1(mean.values[name]);
    mean.values[name].draws = {};
  }
  return mean;
}

std::optional<GroupFit::Contrast> contrast_of(const RowsByCondition::mapped_type& from,
                                              const RowsByCondition::mapped_type& to, const std::string& name,
                                              const GroupFit& group) {
  const bool is_ratio = group.is_ratio(name);
  std::vector<double> differences;
  double own_error = 0;
  for (const auto& [observer, row] : from) {
    if (!row->values.contains(name) || !to.contains(observer) || !to.at(observer)->values.contains(name)) {
      continue;
    }
    const Estimate first = onto_scale(row->values.at(name), is_ratio);
    const Estimate second = onto_scale(to.at(observer)->values.at(name), is_ratio);
    differences.push_back(second.value - first.value);
    const auto error_of = [](const Estimate& one) {
      return one.has_interval ? (one.interval().high - one.interval().low) / 2 / 1.96 : NAN;
    };
    own_error = std::hypot(error_of(first), error_of(second));
  }
  if (differences.empty()) return std::nullopt;
  // One person's contrast rests on their own two intervals.
  const auto people = static_cast<double>(differences.size());
  const double error = people > 1 ? standard_deviation(differences) / std::sqrt(people) : own_error;
  const double freedom = people > 1 ? people - 1 : 1e6;
  const double centre = mean(differences);
  const double reach = error > 0 ? t_95(freedom) * error : 0;
  const Estimate difference{
      .value = centre, .exact_interval = Range{centre - reach, centre + reach}, .has_interval = error > 0};
  return GroupFit::Contrast{
      .of = name,
      .people = differences.size(),
      .difference = off_scale(difference, is_ratio),
      .p = error > 0 ? 2 * boost::math::cdf(boost::math::students_t(freedom), -std::abs(centre) / error) : 1};
}

void add_contrasts(const RowsByCondition& conditions, const std::string& name, GroupFit& group) {
  // A factor with more levels has each set only against its first.
  constexpr std::size_t most_levels = 8;
  for (const std::string& factor : group.factors) {
    std::map<Values, std::vector<RowsByCondition::const_iterator>> lines;
    for (auto condition = conditions.begin(); condition != conditions.end(); ++condition) {
      Values others = condition->first;
      if (others.erase(factor) > 0) lines[others].push_back(condition);
    }
    for (const auto& [others, line] : lines) {
      for (std::size_t from = 0; from < (line.size() > most_levels ? 1 : line.size()); ++from) {
        for (std::size_t to = from + 1; to < line.size(); ++to) {
          std::optional<GroupFit::Contrast> contrast =
              contrast_of(line[from]->second, line[to]->second, name, group);
          if (!contrast) continue;
          contrast->factor = factor;
          contrast->from = line[from]->first.at(factor);
          contrast->to = line[to]->first.at(factor);
          contrast->at = others;
          group.contrasts.push_back(std::move(*contrast));
        }
      }
    }
  }
}

void correct_by_holm(std::vector<GroupFit::Contrast>& contrasts) {
  std::vector<GroupFit::Contrast*> in_order;
  std::ranges::transform(contrasts, std::back_inserter(in_order),
                         [](GroupFit::Contrast& contrast) { return &contrast; });
  std::ranges::stable_sort(in_order, {}, &GroupFit::Contrast::p);
  double so_far = 0;
  for (auto left = static_cast<double>(in_order.size()); GroupFit::Contrast* contrast : in_order) {
    so_far = std::max(so_far, std::min(1.0, contrast->p * left--));
    contrast->p_holm = so_far;
  }
}

}  // namespace

bool GroupFit::is_ratio(const std::string& name) const {
  const bool in_logs = plan.log_x || plan.sigmoid == Sigmoid::weibull;
  return in_logs && plan.method != "curve" && (name == "threshold" || name == "pse");
}

GroupFit fit_group(std::vector<PersonTrials> people, const AnalysisPlan& plan, const Registry& registry,
                   const Progress& progress) {
  std::size_t unplaced = 0;
  for (PersonTrials& person : people) unplaced += drop_unplaced(person.trials, plan);
  GroupFit group{.plan = apply_to_all(people, plan),
                 .unplaced = unplaced,
                 .people = std::vector<GroupFit::Person>(people.size())};
  std::vector<const Observations*> everyone;
  everyone.reserve(people.size());
  for (const PersonTrials& person : people) {
    everyone.push_back(&person.trials);
    group.trials += person.trials.size();
  }
  const Binning binning(group.plan, everyone);
  group.binned = binning.active();
  std::atomic<std::size_t> done = 0;
  tbb::parallel_for(std::size_t{0}, people.size(), [&](std::size_t p) {
    group.people[p] = {
        .observer = people[p].observer,
        .data = curves_of(people[p].trials, group.plan, binning, Rng(0)),
        .fits = fit_as_planned(people[p].trials, group.plan, binning, people[p].ipd_mm, registry)};
    progress("fitting participants", ++done, people.size());
  });
  if (std::ranges::all_of(group.people, [](const GroupFit::Person& person) {
        return person.data.empty() && person.fits.conditions.empty();
      })) {
    refuse("no trial has a value of {}{}", group.plan.y_label(),
           plan.where.empty() ? "" : " and meets " + plan.where);
  }
  const bool of_points = !has_curves(group);
  for (const GroupFit::Person& person : group.people) add_rows(person, of_points, group);
  if (group.names.empty()) {
    const std::map<std::string, std::string> headlines{
        {"pse", "pse"}, {"durations", "mean_duration_s"}, {"correlogram", "lag_ms"}, {"curve", "value"}};
    group.names = {headlines.contains(group.plan.method) ? headlines.at(group.plan.method) : "threshold"};
  }
  RowsByCondition conditions;
  for (const GroupFit::Row& row : group.rows) conditions[row.factors][row.observer] = &row;
  group.factors = group.plan.by;
  group.factors.push_back(group.plan.x);
  std::erase_if(group.factors, [&](const std::string& name) {
    return std::ranges::none_of(group.rows,
                                [&](const GroupFit::Row& row) { return row.factors.contains(name); });
  });
  for (const auto& [factors, rows] : conditions) group.means.push_back(mean_of(factors, rows, group));
  for (const std::string& name : group.names) {
    const bool is_parameter_of_curve = group.plan.method == "curve" && name != "rms_error";
    if (name == group.names.front() || is_parameter_of_curve) add_contrasts(conditions, name, group);
  }
  correct_by_holm(group.contrasts);
  return group;
}

}  // namespace panum
