#include "sessions/sweep/sweep.hpp"

#include "paradigms/reader/reading.hpp"
#include "sessions/store/queries.hpp"
#include "sessions/store/store.hpp"
#include "sessions/sweep/slurm.hpp"
#include "stimuli/base/io/files.hpp"
#include "stimuli/base/json.hpp"

namespace panum {
namespace {

namespace fs = std::filesystem;
constexpr int manifest_version = 2;

std::vector<SweepModel> read_models(const toml::table& root) {
  std::vector<SweepModel> models;
  for (const toml::node* node : items_of(&required_key(root, "model", "[[model]]"))) {
    const toml::table& table = table_of(*node, "model");
    const toml::node& name_node = required_key(table, "name", "name = \"v1\"");
    const std::string name = to_text(value_of(name_node, "name"));
    const ParameterTable& parameters = *at_place(place_of(name_node), [&] { return &parameters_of(name); });
    std::vector<SweepModel> settings{{name, name, {}}};
    for (const TomlEntry& entry : entries_of(table)) {
      const Parameter* parameter = parameter_for(entry, parameters, {"name"});
      if (parameter == nullptr) continue;
      const std::vector<Value> levels = levels_of(*entry.second, entry.first);
      if (settings.size() * levels.size() > max_simulated_sessions) {
        refuse_at(*entry.second, "this makes over {} settings, which is the limit", max_simulated_sessions);
      }
      for (const SweepModel& before : std::exchange(settings, {})) {
        for (const Value& level : levels) {
          at_place(place_of(*entry.second), [&] { return parameter->checked(level); });
          SweepModel& model = settings.emplace_back(
              SweepModel{with_parameter(before.label, entry.first, level), name, before.swept});
          if (levels.size() > 1) model.swept[entry.first] = level;
        }
      }
    }
    models.insert(models.end(), settings.begin(), settings.end());
  }
  return models;
}

std::vector<std::string> texts_in(const toml::table& root, const char* key) {
  return texts_of(root.get(key), Parameter::text(key, Parameter::required, ""));
}

std::vector<std::string> labels_of(const std::vector<SweepModel>& models) {
  std::vector<std::string> labels;
  labels.reserve(models.size());
  for (const SweepModel& model : models) labels.push_back(model.label);
  return labels;
}

std::vector<std::string> jobs_in(const std::vector<Batch>& batches) {
  std::vector<std::string> jobs;
  for (const Batch& batch : batches) {
    for (const SessionRun& run : batch.runs) jobs.push_back(run.session.id);
  }
  return jobs;
}

// Paths in a sweep file, and an external model's command, start from that file's folder.
class InFolder {
 public:
  explicit InFolder(const fs::path& folder) {
    std::error_code gone;  // the frozen inputs do not need it
    fs::current_path(folder, gone);
  }
  ~InFolder() {
    std::error_code ignored;
    fs::current_path(before_, ignored);
  }
  InFolder(const InFolder&) = delete;
  InFolder& operator=(const InFolder&) = delete;

 private:
  fs::path before_ = fs::current_path();
};

// Each experiment is kept as a session with no trials, and each file that a model names under the hash of its
// name.
void freeze(const std::vector<Study>& studies, const Assets& files, const fs::path& folder) {
  for (const auto& [name, asset] : files.used()) {
    write_file(folder / "inputs" / hex(hash(name)), asset->bytes);
  }
  if (studies.empty()) return;
  Store store(folder / "inputs" / "experiments.db", Store::Commits::at_the_end);
  for (const Study& study : studies) {
    store.begin({fmt::format("s{}", &study - studies.data()),
                 std::string(kind::model),
                 "frozen input",
                 {},
                 study.apparatus().viewing.ipd_mm,
                 0,
                 0,
                 {},
                 {}},
                study.assets(), Sitting::now());
  }
  store.commit();
}

}  // namespace

const ParameterTable& sweep_parameters() {
  using P = Parameter;
  static const ParameterTable table{
      P::text("rig", std::string(default_rig), "for the experiments"),
      P::number("ipd_mm", default_ipd_mm, min_ipd_mm, max_ipd_mm, "for the experiments"),
      P::whole("repeats", 1.0, 1, max_simulated_sessions, "observers for each setting; they differ in noise"),
      P::whole("seed", 1.0, 0, 9e15, "for order and noise"),
  };
  return table;
}

Sweep Sweep::plan(const fs::path& sweep_file, const fs::path& folder, std::size_t shards) {
  if (shards == 0 || shards > max_shards) refuse("--shards must be from 1 to {}", max_shards);
  if (fs::exists(folder) && !fs::is_empty(folder)) {
    refuse("{} is not empty; plan each sweep in a folder of its own", folder.string());
  }
  const toml::table root = parse_toml(read_file(sweep_file, max_experiment_bytes), sweep_file.string());
  const Parameters settings =
      read_parameters(root, sweep_parameters(), {"experiments", "set", "yoke", "model", "slurm"});
  const Parameters slurm = root.contains("slurm")
                               ? read_parameters(table_of(*root.get("slurm"), "slurm"), slurm_parameters())
                               : Parameters(slurm_parameters());
  if (root.contains("experiments") == root.contains("yoke")) {
    refuse("{}: give either experiments = [...] or yoke = [...]", sweep_file.string());
  }
  for (const char* key : {"set", "rig", "ipd_mm"}) {
    if (root.contains("yoke") && root.contains(key)) {
      refuse_at(*root.get(key), "{} cannot be used with yoke, which replays the stored trials", key);
    }
  }
  const fs::path target = fs::weakly_canonical(fs::absolute(folder));
  const ScratchFolder scratch;
  Sweep sweep;
  sweep.folder_ = scratch.path();
  sweep.working_folder_ = fs::absolute(sweep_file).parent_path();
  sweep.shards_ = shards;
  sweep.observers_ = static_cast<std::size_t>(settings.whole("repeats"));
  sweep.seed_ = static_cast<Seed>(settings.number("seed"));
  sweep.models_ = read_models(root);

  const InFolder here(sweep.working_folder_);
  const auto files = model_files();
  std::vector<Study> studies;
  for (const std::string& experiment : texts_in(root, "experiments")) {
    const Study& study = studies.emplace_back(Study::from_files(
        experiment, texts_in(root, "set"), settings.text("rig"), settings.number("ipd_mm")));
    plan_simulation(study, make_simulants(labels_of(sweep.models_), study, *files), {});
  }
  fs::create_directories(scratch.path() / "inputs");
  for (const std::string& file : texts_in(root, "yoke")) {
    plan_yoked_file(file, labels_of(sweep.models_), *files, {});
    ++sweep.yoked_;
    copy_database(Database(file), sweep.yoked_files().back());
  }
  freeze(studies, *files, scratch.path());
  sweep.jobs_ = jobs_in(sweep.batches());
  if (sweep.jobs_.empty() || std::set(sweep.jobs_.begin(), sweep.jobs_.end()).size() != sweep.jobs_.size()) {
    refuse("{} makes no job, or the same job twice", sweep_file.string());
  }

  Json manifest{{"format_version", manifest_version},
                {"build", version()},
                {"working_folder", sweep.working_folder_.string()},
                {"shards", shards},
                {"yoked_files", sweep.yoked_},
                {"repeats", sweep.observers_},
                {"seed", sweep.seed_},
                {"jobs", sweep.jobs_}};
  for (const SweepModel& model : sweep.models_) {
    manifest["models"].push_back(
        {{"label", model.label}, {"name", model.name}, {"swept", json_of(model.swept)}});
  }
  sweep.folder_ = target;
  const std::string script = slurm_script(sweep, slurm);
  fs::create_directories(target / "logs");
  fs::copy(scratch.path() / "inputs", target / "inputs");
  write_file(target / "sweep.sbatch", script);
  write_file(target / "manifest.json", manifest.dump(1));
  return sweep;
}

Sweep::Sweep(const fs::path& folder) : folder_(fs::absolute(folder)) {
  if (!fs::exists(folder / "manifest.json")) {
    refuse("{} holds no sweep; make one with `panum sweep plan`", folder.string());
  }
  try {
    const Json manifest = Json::parse(read_file(folder / "manifest.json", 200 * megabyte));
    if (manifest.at("format_version") > manifest_version) {
      refuse("{} was planned by a newer Panum", folder.string());
    }
    shards_have_labels_ = manifest.at("format_version") > 1;
    working_folder_ = manifest.at("working_folder").get<std::string>();
    manifest.at("shards").get_to(shards_);
    manifest.at("yoked_files").get_to(yoked_);
    manifest.at("repeats").get_to(observers_);
    manifest.at("seed").get_to(seed_);
    manifest.at("jobs").get_to(jobs_);
    if (shards_ == 0 || shards_ > max_shards) refuse("{} has no usable number of shards", folder.string());
    for (const Json& model : manifest.at("models")) {
      models_.push_back({model.at("label").get<std::string>(), model.at("name").get<std::string>(),
                         values_of(model.at("swept"))});
    }
  } catch (const Json::exception& error) {
    refuse("{} is damaged: {}", (folder / "manifest.json").string(), error.what());
  }
}

std::string Sweep::job_name() const {
  return "panum-" + hex(hash(fs::weakly_canonical(folder_ / "manifest.json").string()));
}
fs::path Sweep::shard_file(std::size_t shard) const {
  return folder_ / "shards" / fmt::format("{}.db", shard);
}

std::vector<fs::path> Sweep::yoked_files() const {
  std::vector<fs::path> files;
  for (std::size_t i = 0; i < yoked_; ++i) files.push_back(folder_ / "inputs" / fmt::format("yoke{}.db", i));
  return files;
}

void Sweep::require_agreement() const {
  const auto runs_a_command = [](const SweepModel& model) {
    return std::ranges::count(parameters_of(model.label), "command", &Parameter::name) > 0;
  };
  if (std::ranges::any_of(models_, runs_a_command)) std::ignore = batches();
}

std::vector<Batch> Sweep::batches() const {
  const InFolder here(working_folder_);
  const Assets files([&](const std::string& name) {
    return read_file(folder_ / "inputs" / hex(hash(name)), 100 * megabyte);
  });
  const SimulationOptions options{seed_, observers_, true, {}, "sweep"};
  std::vector<Batch> all;
  const auto add = [&](std::vector<Batch> more) { std::ranges::move(more, std::back_inserter(all)); };
  for (const fs::path& file : yoked_files()) add(plan_yoked_file(file, labels_of(models_), files, options));
  if (yoked_ > 0 || !fs::exists(folder_ / "inputs" / "experiments.db")) return all;
  const Database frozen(folder_ / "inputs" / "experiments.db");
  for (const Session& input : read_sessions(frozen)) {
    const Study study = StoredStudies(frozen).of(input);
    add(plan_simulation(study, make_simulants(labels_of(models_), study, files), options));
  }
  return all;
}

void Sweep::run(const std::vector<std::size_t>& shards, const Progress& progress) const {
  if (!shards.empty() && std::ranges::max(shards) >= shards_) {
    refuse("--shard must be from 0 to {}", shards_ - 1);
  }
  const std::vector<std::size_t> missing = missing_among(shards);
  if (missing.empty()) return;
  const std::vector<Batch> planned = batches();
  if (jobs_in(planned) != jobs_) {
    fail("this Panum would run other jobs than those in {}; use the version that planned them, or plan again",
         folder_.string());
  }
  const InFolder here(working_folder_);
  for (const std::size_t shard : missing) {
    if (shards_have_labels_ && is_whole(shard)) continue;  // another program has run it meanwhile
    const ScratchFolder scratch(folder_ / "shards");
    {
      Store store(scratch.path() / "shard.db", Store::Commits::at_the_end);
      store.keeps_gaze = false;
      simulate(planned, store, progress, {shard, shards_});
      store.execute("CREATE TABLE shard(label TEXT)");
      store.query("INSERT INTO shard VALUES(?)", label_of(shard)).exec();
    }
    fs::rename(scratch.path() / "shard.db", shard_file(shard));
  }
}

fs::path Sweep::merge() const {
  if (const auto missing = missing_shards(); !missing.empty()) {
    refuse("shards {} of {} have not finished, or their files are not whole; see `panum sweep status`",
           as_ranges(missing), folder_.string());
  }
  std::vector<fs::path> files;
  for (std::size_t shard = 0; shard < shards_; ++shard) files.push_back(shard_file(shard));
  merge_files(files, folder_ / "results.db");
  ScratchFolder::clear_abandoned(folder_ / "shards");
  return folder_ / "results.db";
}

}  // namespace panum
