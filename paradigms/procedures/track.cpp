#include "paradigms/procedures/track.hpp"

namespace panum {

namespace {

constexpr std::size_t max_tracks = 1000;

class InterleavedTracks final : public Procedure {
 public:
  InterleavedTracks(const Track& track, const Conditions& conditions) {
    for (std::size_t i = 0; i < conditions.size(); ++i) {
      tracks_.push_back(track.clone());
      labels_.push_back(conditions.size() > 1 ? "track " + to_text(conditions.at(i)) : "track");
    }
  }
  InterleavedTracks(const InterleavedTracks& other) : Procedure(other), labels_(other.labels_) {
    for (const auto& track : other.tracks_) tracks_.push_back(track->clone());
  }

  [[nodiscard]] std::unique_ptr<Procedure> clone() const override {
    return std::make_unique<InterleavedTracks>(*this);
  }

  [[nodiscard]] std::vector<std::size_t> next_block(const std::vector<std::size_t>& conditions,
                                                    std::size_t round) const override {
    if (round >= most_rounds()) return {};
    std::vector<std::size_t> unfinished = conditions;
    std::erase_if(unfinished, [&](std::size_t condition) { return tracks_[condition]->finished(); });
    return unfinished;
  }
  [[nodiscard]] Values levels(std::size_t condition) const override {
    return tracks_.at(condition)->levels();
  }
  void record(const ShownTrial& trial) override {
    if (trial.is_success) tracks_.at(trial.condition)->record(*trial.is_success);
  }

  [[nodiscard]] std::vector<ProcedureEstimate> estimates() const override {
    std::vector<ProcedureEstimate> all;
    for (std::size_t i = 0; i < tracks_.size(); ++i) {
      TrackResult result = tracks_[i]->result();
      all.push_back({.condition = labels_[i],
                     .values = std::move(result.estimates),
                     .warnings = std::move(result.warnings)});
    }
    return all;
  }

  [[nodiscard]] std::string describe() const override { return first().describe(); }
  [[nodiscard]] std::size_t expected_trials() const override {
    return tracks_.size() * first().expected_trials();
  }
  [[nodiscard]] std::size_t most_rounds() const override { return first().most_trials(); }
  [[nodiscard]] std::vector<Values> levels_to_check() const override { return first().levels_to_check(); }
  [[nodiscard]] std::vector<Values> levels_within_reach() const override {
    return first().levels_within_reach();
  }
  [[nodiscard]] bool steps_in_ratios() const override { return first().steps_in_ratios(); }

 private:
  [[nodiscard]] const Track& first() const { return *tracks_.front(); }

  std::vector<std::unique_ptr<Track>> tracks_;
  std::vector<std::string> labels_;
};

}  // namespace

std::unique_ptr<Procedure> track_for_each(const Track& track, const Conditions& conditions) {
  if (conditions.size() > max_tracks) {
    refuse("there are over {} adaptive tracks, which is the limit", max_tracks);
  }
  return std::make_unique<InterleavedTracks>(track, conditions);
}

}  // namespace panum
