#pragma once

#include <filesystem>

#include "sessions/simulate/simulate.hpp"

namespace panum {

inline constexpr std::size_t max_shards = 100'000;

/// One model with one setting of its parameters.
struct SweepModel {
  ModelRequest request;
  /// As its sessions have it.
  std::string label;
  /// The parameters that take several values.
  Values swept;
};

/// A planned sweep: a folder with a manifest, frozen copies of every input, and the shards finished so far.
class Sweep {
 public:
  /// Checks every job before the folder is made.
  static Sweep plan(const std::filesystem::path& sweep_file, const std::filesystem::path& folder,
                    std::size_t shards, const Registry& registry);
  /// The registry must outlive it.
  Sweep(const std::filesystem::path& folder, const Registry& registry);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] const Registry& registry() const { return *registry_; }
  [[nodiscard]] std::size_t shards() const { return shards_; }
  [[nodiscard]] std::size_t jobs() const { return jobs_.size(); }
  [[nodiscard]] const std::vector<SweepModel>& models() const { return models_; }
  [[nodiscard]] std::string job_name() const;
  /// Also those whose file is empty, damaged or some other shard's.
  [[nodiscard]] std::vector<std::size_t> missing_shards() const;
  /// Has the user agree to the commands of any external models, where they will run.
  void require_agreement() const;

  /// Each shard's file appears whole or not at all, so a shard that is killed or run twice does no harm.
  void run(const std::vector<std::size_t>& shards, const Progress& progress = no_progress) const;
  /// Makes results.db from all the shards.
  std::filesystem::path merge() const;

  /// The frozen copies of the files to yoke to.
  [[nodiscard]] std::vector<std::filesystem::path> yoked_files() const;

 private:
  explicit Sweep(const Registry& registry) : registry_(&registry) {}
  [[nodiscard]] MakeSimulants simulants_from(const Assets& files) const;
  /// This starts any external model.
  [[nodiscard]] std::vector<Batch> batches() const;
  [[nodiscard]] std::vector<std::size_t> missing_among(const std::vector<std::size_t>& shards) const;
  /// What a shard's file says of itself.
  [[nodiscard]] std::string label_of(std::size_t shard) const;
  [[nodiscard]] bool is_whole(std::size_t shard) const;
  [[nodiscard]] std::filesystem::path shard_file(std::size_t shard) const;

  const Registry* registry_;
  /// Paths in the sweep's file, and an external model's command, start from `working_folder_`.
  std::filesystem::path folder_, working_folder_;
  std::size_t shards_ = 1, yoked_ = 0, observers_ = 1;
  Seed seed_ = 1;
  bool shards_have_labels_ = true;
  std::vector<SweepModel> models_;
  std::vector<std::string> jobs_;
};

const ParameterTable& sweep_parameters();

/// Writes results.csv and results.html beside the merged database.
void report_sweep(const Sweep& sweep, const Progress& progress = no_progress);

}  // namespace panum
