#pragma once

#include "sessions/analysis/observations.hpp"
#include "sessions/core/recorder.hpp"

namespace panum {

class Database;

inline constexpr double default_ipd_mm = 65, min_ipd_mm = 30, max_ipd_mm = 100;
inline constexpr std::string_view default_rig = "reference";

/// A file, or the name of a shipped one, with the folder that its own paths start from.
struct Source {
  AssetPointer file;
  std::shared_ptr<const Assets> folder = std::make_shared<Assets>();
};

Source find_experiment(const std::string& file_or_name);
Source find_rig(const std::string& file_or_name);
Source shipped_experiment(std::string_view name);
Source shipped_rig(std::string_view name);

/// The default rig, for the default eyes.
const Apparatus& reference_apparatus();

/// An experiment on a rig, for one pair of eyes, and everything that they were made from.
class Study {
 public:
  /// A stored study must open whatever has been learned since, so only a new one is searched for slips.
  enum class Origin { files, stored, stored_in_format_1 };

  Study(Source experiment, std::vector<std::string> overrides, Source rig, double ipd_mm,
        Origin origin = Origin::files);
  static Study from_files(const std::string& experiment, const std::vector<std::string>& overrides = {},
                          const std::string& rig = std::string(default_rig), double ipd_mm = default_ipd_mm);
  static Study from_assets(const SessionAssets& assets, double ipd_mm);

  [[nodiscard]] const Experiment& experiment() const { return *experiment_; }
  [[nodiscard]] const Apparatus& apparatus() const { return apparatus_; }
  [[nodiscard]] bool is_stored() const { return origin_ != Origin::files; }
  /// Refuses a stored study whose photometer readings this Panum will not use. All else works without them.
  void require_calibration() const;
  [[nodiscard]] Study with_ipd(double ipd_mm) const;
  /// With other `analysis.` settings, which change neither its trials nor its hash.
  [[nodiscard]] Study with_analysis(const std::vector<std::string>& assignments) const;

  /// Call it once every trial has been checked, since a trial may name a file. No other file can be read
  /// after it.
  [[nodiscard]] SessionAssets assets() const;
  /// Of the content, not of the file names.
  [[nodiscard]] Seed experiment_hash() const;
  [[nodiscard]] Seed rig_hash() const;

  [[nodiscard]] AnalysisPlan analysis_plan() const;

 private:
  [[nodiscard]] std::shared_ptr<Experiment> read_experiment(const std::vector<std::string>& overrides) const;
  [[nodiscard]] Rig read_rig() const;

  Origin origin_;
  Source experiment_source_, rig_source_;
  std::vector<std::string> overrides_;
  std::shared_ptr<const Experiment> experiment_;
  Apparatus apparatus_;
};

/// Reads each distinct study in a file once.
class StoredStudies {
 public:
  explicit StoredStudies(const Database& database) : database_(database) {}
  Study of(const Session& session);

 private:
  const Database& database_;
  std::map<std::string, Study> read_;
};

}  // namespace panum
