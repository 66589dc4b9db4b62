#include "sessions/study.hpp"

#include <set>

#include "sessions/store/queries.hpp"
#include "stimuli/base/files.hpp"
#include "stimuli/base/json.hpp"

namespace panum {
namespace {

Source shipped(std::string_view name, EmbeddedFiles files, std::string_view what) {
  // It may be given a table with --set, from the current folder.
  return {Asset::make(fmt::format("{}.toml", name), std::string(find_named(files, name, what).bytes)),
          Assets::in_folder({})};
}

Source find_source(const std::string& file_or_name, Source (*by_name)(std::string_view)) {
  const std::filesystem::path path(file_or_name);
  if (!std::filesystem::is_regular_file(path) && !path.has_extension() && !path.has_parent_path()) {
    return by_name(file_or_name);
  }
  return {Asset::make(file_or_name, read_file(path, max_experiment_bytes)),
          Assets::in_folder(path.parent_path())};
}

Source stored_source(const SessionAssets& assets, const std::string& role) {
  auto folder = std::make_shared<Assets>([assets, role](const std::string& name) {
    const auto found = assets.find(role + "/" + name);
    if (found == assets.end()) refuse("the file \"{}\" was not stored with this session", name);
    return found->second->bytes;
  });
  for (const auto& entry : assets) {
    if (entry.first.starts_with(role + "/")) folder->get(entry.first.substr(role.size() + 1));
  }
  return {assets.at(role), folder};
}

Seed hash_of(const Source& source) {
  Seed seed = source.file->hash;
  for (const auto& [name, asset] : source.folder->used()) seed = derive_seed(seed, name, asset->hash);
  return seed;
}

double checked_ipd(double ipd_mm) {
  return std::get<double>(Parameter::number("--ipd-mm", Parameter::required, 30, 100, "").checked(ipd_mm));
}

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

Source shipped_experiment(std::string_view name) {
  return shipped(name, embedded_experiments(), "experiment");
}
Source shipped_rig(std::string_view name) { return shipped(name, embedded_rigs(), "rig"); }
Source find_experiment(const std::string& file_or_name) {
  return find_source(file_or_name, shipped_experiment);
}
Source find_rig(const std::string& file_or_name) { return find_source(file_or_name, shipped_rig); }

Study::Study(Source experiment, std::vector<std::string> overrides, Source rig, double ipd_mm)
    : experiment_source_(std::move(experiment)),
      rig_source_(std::move(rig)),
      overrides_(std::move(overrides)),
      experiment_(std::make_shared<Experiment>(
          parse_experiment(*experiment_source_.file, overrides_, experiment_source_.folder))),
      setup_(parse_rig(*rig_source_.file, *rig_source_.folder), checked_ipd(ipd_mm),
             experiment_source_.folder) {}

Study Study::from_files(const std::string& experiment, const std::vector<std::string>& overrides,
                        const std::string& rig, double ipd_mm) {
  return {find_experiment(experiment), overrides, find_rig(rig), ipd_mm};
}

Study Study::from_assets(const SessionAssets& assets, double ipd_mm) {
  const auto overrides = assets.find("overrides");
  return {stored_source(assets, "experiment"),
          overrides == assets.end() ? std::vector<std::string>()
                                    : Json::parse(overrides->second->bytes).get<std::vector<std::string>>(),
          stored_source(assets, "rig"), ipd_mm};
}

Study Study::with_ipd(double ipd_mm) const {
  Study other = *this;
  other.setup_.viewing.ipd_mm = checked_ipd(ipd_mm);
  return other;
}

SessionAssets Study::assets() const {
  experiment_source_.folder->seal();
  SessionAssets assets;
  for (const auto& [role, source] :
       {std::pair<std::string, Source>("experiment", experiment_source_), {"rig", rig_source_}}) {
    assets[role] = source.file;
    for (const auto& [name, asset] : source.folder->used()) assets[fmt::format("{}/{}", role, name)] = asset;
  }
  if (!overrides_.empty()) assets["overrides"] = Asset::make("overrides.json", Json(overrides_).dump());
  return assets;
}

Seed Study::experiment_hash() const { return hash(Json(overrides_).dump(), hash_of(experiment_source_)); }
Seed Study::rig_hash() const { return hash_of(rig_source_); }

AnalysisPlan Study::analysis_plan() const {
  const Experiment& e = *experiment_;
  const Parameters& settings = e.analysis.settings;
  const auto named = [&](const char* key) { return settings.has(key) ? settings.text(key) : ""; };
  AnalysisPlan plan;
  const Task task = Schedule(e, {}).next_trial()->task;
  plan.task = task.type->name;
  plan.options = names_of(task.keys);
  if (task.type->mode == ResponseMode::typed || task.type->mode == ResponseMode::adjusted) {
    plan.range = {task.scale("min"), task.scale("max")};
  }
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

Study StoredStudies::of(const Session& session) {
  const std::string key = read_assets_key(database_, session.id);
  if (!read_.contains(key)) {
    read_.emplace(key, Study::from_assets(read_assets(database_, session.id), session.ipd_mm));
  }
  return read_.at(key).with_ipd(session.ipd_mm);
}

}  // namespace panum
