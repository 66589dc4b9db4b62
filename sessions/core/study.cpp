#include "sessions/core/study.hpp"

#include "paradigms/checks/slips.hpp"
#include "paradigms/reader/format_1.hpp"
#include "sessions/store/queries.hpp"
#include "sessions/store/schema.hpp"
#include "stimuli/base/io/files.hpp"
#include "stimuli/base/json.hpp"

namespace panum {
namespace {

Source shipped(std::string_view name, EmbeddedFiles files, std::string_view what) {
  // It may be given a table with --set, from the current folder.
  return {Asset::make(fmt::format("{}.toml", name), std::string(find_named(files, name, what).bytes)),
          Assets::in_folder({})};
}

Source find_source(const std::string& file_or_name, EmbeddedFiles files, std::string_view what) {
  const std::filesystem::path path(file_or_name);
  if (!std::filesystem::is_regular_file(path) && !path.has_extension() && !path.has_parent_path()) {
    if (std::filesystem::is_regular_file(file_or_name + ".toml") &&
        std::ranges::count(files, file_or_name, &EmbeddedFile::name) == 0) {
      refuse(R"(unknown {0} "{1}"; did you mean the file {1}.toml?)", what, file_or_name);
    }
    return shipped(file_or_name, files, what);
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
  return std::get<double>(
      Parameter::number("--ipd-mm", Parameter::required, min_ipd_mm, max_ipd_mm, "").checked(ipd_mm));
}

}  // namespace

Source shipped_experiment(std::string_view name) {
  return shipped(name, embedded_experiments(), "experiment");
}
Source shipped_rig(std::string_view name) { return shipped(name, embedded_rigs(), "rig"); }
Source find_experiment(const std::string& file_or_name) {
  return find_source(file_or_name, embedded_experiments(), "experiment");
}
Source find_rig(const std::string& file_or_name) { return find_source(file_or_name, embedded_rigs(), "rig"); }

const Apparatus& reference_apparatus() {
  static const Apparatus apparatus(parse_rig(*shipped_rig(default_rig).file, {}), default_ipd_mm);
  return apparatus;
}

Study::Study(Source experiment, std::vector<std::string> overrides, Source rig, double ipd_mm, Origin origin)
    : origin_(origin),
      experiment_source_(std::move(experiment)),
      rig_source_(std::move(rig)),
      overrides_(std::move(overrides)),
      experiment_(read_experiment(overrides_)),
      apparatus_(read_rig(), checked_ipd(ipd_mm), experiment_source_.folder) {}

std::shared_ptr<Experiment> Study::read_experiment(const std::vector<std::string>& overrides) const {
  const Asset& file = *experiment_source_.file;
  auto experiment =
      std::make_shared<Experiment>(parse_experiment(file, overrides, experiment_source_.folder));
  if (origin_ == Origin::stored_in_format_1) restore_format_1_settings(*experiment);
  if (origin_ == Origin::files) {
    refuse_slips_in_overrides(*experiment, file, overrides);
    refuse_slips_in_expressions(*experiment);
    refuse_slips_in_trials(*experiment);
  }
  return experiment;
}

Rig Study::read_rig() const {
  if (is_stored()) {
    try {
      return parse_rig(*rig_source_.file, *rig_source_.folder);
    } catch (const InputError&) {
      return parse_rig_uncalibrated(*rig_source_.file);
    }
  }
  return parse_rig(*rig_source_.file, *rig_source_.folder);
}

void Study::require_calibration() const { parse_rig(*rig_source_.file, *rig_source_.folder); }

Study Study::from_files(const std::string& experiment, const std::vector<std::string>& overrides,
                        const std::string& rig, double ipd_mm) {
  return {find_experiment(experiment), overrides, find_rig(rig), ipd_mm};
}

Study Study::from_assets(const SessionAssets& assets, double ipd_mm) {
  const auto overrides = assets.find("overrides");
  return {stored_source(assets, "experiment"),
          overrides == assets.end() ? std::vector<std::string>()
                                    : Json::parse(overrides->second->bytes).get<std::vector<std::string>>(),
          stored_source(assets, "rig"), ipd_mm,
          assets.contains("format") ? Origin::stored : Origin::stored_in_format_1};
}

Study Study::with_ipd(double ipd_mm) const {
  Study other = *this;
  other.apparatus_.viewing.ipd_mm = checked_ipd(ipd_mm);
  return other;
}

Study Study::with_analysis(const std::vector<std::string>& assignments) const {
  Study other = *this;
  if (assignments.empty()) return other;
  std::vector<std::string> overrides = overrides_;
  for (const std::string& assignment : assignments) {
    if (!overrides.emplace_back(assignment).starts_with("analysis.")) {
      refuse("--set {}: these trials have been run, so only analysis.KEY can be set", assignment);
    }
  }
  const auto changed = read_experiment(overrides);
  other.experiment_ = changed;
  // The stored groups were chosen for the stored x, and would pool over it.
  const bool sets_groups =
      std::ranges::any_of(assignments, [](const std::string& a) { return a.starts_with("analysis.by"); });
  if (!sets_groups && other.analysis_plan().x != analysis_plan().x) changed->analysis.by.reset();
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
  if (origin_ != Origin::stored_in_format_1) {
    assets["format"] = Asset::make("format", std::to_string(format_version));
  }
  return assets;
}

Seed Study::experiment_hash() const { return hash(Json(overrides_).dump(), hash_of(experiment_source_)); }
Seed Study::rig_hash() const { return hash_of(rig_source_); }

Study StoredStudies::of(const Session& session) {
  const std::string key = read_assets_key(database_, session.id);
  if (!read_.contains(key)) {
    read_.emplace(key, Study::from_assets(read_assets(database_, session.id), session.ipd_mm));
  }
  return read_.at(key).with_ipd(session.ipd_mm);
}

}  // namespace panum
