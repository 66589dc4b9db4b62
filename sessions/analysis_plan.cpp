// What to plot and fit, where the experiment does not say.
#include <set>

#include "sessions/study.hpp"

namespace panum {
namespace {

// What varies, in the file's order.
std::vector<std::string> varying_columns(const Experiment& experiment) {
  std::vector<std::string> names;
  for (const std::string& name : experiment.columns) {
    std::set<Value> levels;
    const auto factor = std::ranges::find(experiment.factors, name, &Factor::name);
    if (factor != experiment.factors.end()) levels.insert(factor->levels.begin(), factor->levels.end());
    for (const Values& row : experiment.rows) {
      if (row.contains(name) && levels.size() < 2) levels.insert(row.at(name));
    }
    if (levels.size() > 1) names.push_back(name);
  }
  return names;
}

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
  plan.x = named("x");
  plan.offset = named("offset");
  plan.step = named("step");
  plan.distance = named("distance");
  plan.second_distance = named("second_distance");
  plan.by = e.analysis.by;
  if (e.track) plan.varied = names_of(e.track->levels());
  plan.log_x = settings.flag("log_x");
  plan.sigmoid = sigmoid_named(settings.text("sigmoid"));
  if (settings.has("reference")) plan.reference = settings.number("reference");
  choose_score(e, plan);
  if (!plan.x.empty()) return plan;

  // Left unsaid, x is the first thing that varies and the rest make panels, so that no conditions are pooled.
  std::vector<std::string> varying = plan.varied;
  for (std::string& name : varying_columns(e)) varying.push_back(std::move(name));
  std::erase_if(varying, [&](const std::string& name) {
    return std::ranges::count(plan.by, name) > 0 ||
           (plan.score == AnalysisPlan::Score::vergence && (name == plan.offset || name == plan.step));
  });
  for (const std::string& preferred : {plan.task == "nonius" ? plan.offset : "", plan.distance}) {
    std::stable_partition(varying.begin(), varying.end(),
                          [&](const std::string& name) { return name == preferred; });
  }
  if (varying.empty()) return plan;
  plan.x = varying.front();
  if (plan.by.empty() && e.rows.size() == 1) plan.by.assign(varying.begin() + 1, varying.end());
  return plan;
}

}  // namespace panum
