// What to plot and fit, where the experiment does not say.
#include "paradigms/experiment/uses.hpp"
#include "sessions/core/study.hpp"

namespace panum {
namespace {

void choose_score(const Experiment& experiment, AnalysisPlan& plan) {
  using Score = AnalysisPlan::Score;
  const auto varies = [&](const std::string& name) {
    const auto factor = std::ranges::find(experiment.factors, name, &Factor::name);
    return !name.empty() && (factor == experiment.factors.end() || factor->levels.size() > 1);
  };
  if (plan.task == "report" && plan.measure.empty()) {
    plan.measure = "share_" + (plan.option.empty() ? plan.options[0] : plan.option);
  }
  if (plan.task == "none" && plan.measure.empty() && !experiment.measures.empty()) {
    plan.measure = experiment.measures[0].name;
  }
  if (!plan.measure.empty() || plan.task == "none") {
    plan.score = Score::measure;
  } else if (plan.options.empty() || (plan.task == "rating" && plan.option.empty())) {
    plan.score = Score::response;
  } else if (plan.task == "nonius" && plan.option.empty() && !plan.step.empty() && varies(plan.offset) &&
             plan.x != plan.offset) {
    plan.score = Score::vergence;
    plan.option = "right";
  } else if (plan.option.empty() && (experiment.success || !experiment.task.has_answer())) {
    plan.option = experiment.success.value_or(plan.options.back());
  }
}

// For each combination of these columns in the table, the values that `column` takes.
std::map<std::vector<Value>, std::set<Value>> values_within(const Experiment& experiment,
                                                            const std::vector<std::string>& groups,
                                                            const std::string& column) {
  std::map<std::vector<Value>, std::set<Value>> within;
  for (const Values& row : experiment.rows) {
    std::vector<Value> group;
    for (const std::string& name : groups) {
      if (row.contains(name)) group.push_back(row.at(name));
    }
    within[group].insert(row.contains(column) ? row.at(column) : Value());
  }
  return within;
}

// A table's columns are not crossed. One makes panels if its values would otherwise be pooled at some x, and
// if most panels would still hold a curve.
void group_by_table(const Experiment& experiment, std::vector<std::string> columns, AnalysisPlan& plan) {
  const std::size_t most_groups = experiment.track ? experiment.rows.size() : 24;
  const bool x_is_in_table = experiment.rows.front().contains(plan.x);
  const Uses uses(experiment);
  std::erase_if(columns, [&](const std::string& name) {
    return uses.answer.contains(name) && !uses.shown.contains(name);
  });
  std::stable_partition(columns.begin(), columns.end(),
                        [&](const std::string& name) { return uses.shown.contains(name); });
  const auto varies = [](const auto& group) { return group.second.size() > 1; };
  const auto is_pooled = [&](const std::string& name) {
    std::vector<std::string> points = plan.by;
    points.push_back(plan.x);
    return std::ranges::any_of(values_within(experiment, points, name), varies);
  };
  for (const std::string& name : columns) {
    if (!is_pooled(name)) continue;
    plan.by.push_back(name);
    const auto xs = values_within(experiment, plan.by, plan.x);
    if (xs.size() > most_groups ||
        (x_is_in_table && 2 * std::ranges::count_if(xs, varies) < std::ssize(xs))) {
      plan.by.pop_back();
    }
  }
  for (const std::string& name : columns) {
    if (uses.shown.contains(name) && is_pooled(name)) plan.pooled.push_back(name);
  }
}

// A name that x is worked out from would leave one value of x in each group. One that also changes the
// stimulus in another way is a condition, unless x depends on nothing else that varies.
void drop_sources_of_x(const Experiment& experiment, const AnalysisPlan& plan,
                       std::vector<std::string>& varying) {
  const std::set<std::string> sources = sources_of(experiment, plan.x);
  const auto is_source = [&](const std::string& name) { return sources.contains(name); };
  const bool has_one_source = std::ranges::count_if(varying, is_source) == 1;
  const bool follows_a_track = std::ranges::any_of(plan.varied, is_source);
  const Uses besides_x(experiment, plan.x);
  std::erase_if(varying, [&](const std::string& name) {
    if (!is_source(name)) return false;
    if (follows_a_track) return std::ranges::count(plan.varied, name) > 0;
    return has_one_source || !besides_x.shown.contains(name);
  });
}

// Left unsaid, x is the first thing that varies and the rest make panels, so that no conditions are pooled.
void choose_axes(const Experiment& experiment, AnalysisPlan& plan) {
  if (!plan.x.empty() && experiment.analysis.by) return;
  std::vector<std::string> varying = plan.varied;
  for (std::string& name : varying_columns(experiment)) varying.push_back(std::move(name));
  std::erase_if(varying, [&](const std::string& name) {
    return std::ranges::count(plan.by, name) > 0 ||
           (plan.score == AnalysisPlan::Score::vergence && (name == plan.offset || name == plan.step));
  });
  for (const std::string& preferred : {plan.task == "nonius" ? plan.offset : "", plan.distance}) {
    std::stable_partition(varying.begin(), varying.end(),
                          [&](const std::string& name) { return name == preferred; });
  }
  if (plan.x.empty() && !varying.empty()) plan.x = varying.front();
  if (experiment.analysis.by) return;
  std::erase(varying, plan.x);
  drop_sources_of_x(experiment, plan, varying);
  std::vector<std::string> in_table;
  for (const std::string& name : varying) {
    (experiment.rows.front().contains(name) ? in_table : plan.by).push_back(name);
  }
  group_by_table(experiment, std::move(in_table), plan);
}

}  // namespace

AnalysisPlan Study::analysis_plan() const {
  const Experiment& e = *experiment_;
  const Parameters& settings = e.analysis.settings;
  const auto named = [&](const char* key) { return settings.has(key) ? settings.text(key) : ""; };
  AnalysisPlan plan;
  const Task task = Schedule(e, {}).next_trial()->task;
  plan.task = task.type->name;
  plan.options = names_of(task.keys);
  if (task.takes_a_number()) plan.range = {task.scale("min"), task.scale("max")};
  plan.log_response = task.settings.has("min_cm");
  plan.option = named("option");
  plan.measure = named("y");
  plan.guess_setting = named("guess");
  if (settings.has("guess")) plan.guess = guess_rate_in(plan.guess_setting);
  plan.x = named("x");
  plan.offset = named("offset");
  plan.step = named("step");
  plan.distance = named("distance");
  plan.second_distance = named("second_distance");
  plan.by = e.analysis.by.value_or(plan.by);
  if (e.track) plan.varied = names_of(e.track->levels());
  plan.log_x = settings.flag("log_x");
  plan.sigmoid = sigmoid_named(settings.text("sigmoid"));
  if (settings.has("reference")) plan.reference = settings.number("reference");
  choose_score(e, plan);
  choose_axes(e, plan);
  return plan;
}

}  // namespace panum
