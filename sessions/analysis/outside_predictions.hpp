// Predictions that were made elsewhere, as a model in a comparison.
#pragma once

#include "sessions/analysis/held_out.hpp"
#include "stimuli/base/io/table.hpp"

namespace panum {

class OutsideModel {
 public:
  /// One for each value in the table's `model` column, or else one with the file's name.
  static std::vector<OutsideModel> read(const std::filesystem::path& file);

  [[nodiscard]] const std::string& label() const { return label_; }
  /// Fits a lapse rate, and for numbers a report noise. Refuses a table that lacks one of the trials.
  [[nodiscard]] HeldOut score(const Participant& person, const ScoredTrials& scored) const;

 private:
  [[nodiscard]] Eigen::ArrayXf expectation_in(const Row& row, const AnalysisPlan& plan) const;

  std::string label_;
  std::shared_ptr<const Table> table_;
  /// By session and seq, or else by trial id.
  bool is_by_session_ = false;
  std::map<std::string, const Row*> rows_;
};

}  // namespace panum
