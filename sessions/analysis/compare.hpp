#pragma once

#include "sessions/analysis/agreement.hpp"
#include "sessions/analysis/curves.hpp"
#include "sessions/analysis/held_out.hpp"
#include "sessions/analysis/study_sample.hpp"

namespace panum {

struct CompareRequest {
  std::vector<std::filesystem::path> files;
  Selection selection;
  /// By default those that the experiment names.
  std::vector<std::string> models;
  /// Tables of predictions that were made elsewhere.
  std::vector<std::string> predictions;
  /// As `models_to_compare` takes it.
  std::vector<std::string> fit;
  std::size_t showings = default_showings;
  Seed seed = 1;
};

struct ModelResult {
  /// As it was asked for; for a figure's key; and model, oracle or predictions.
  std::string label, readable_label, kind;
  /// One for each scored participant.
  std::vector<HeldOut> held_out;
  /// Per trial. The difference is paired.
  Estimate log_likelihood, behind_best;
  std::optional<Estimate> kappa;
  /// Of its held-out predictions.
  Curves curves;

  [[nodiscard]] std::string name() const { return kind == kind::oracle ? label + " (oracle)" : label; }
};

struct Comparison {
  StudySample sample;
  std::size_t showings = 0;
  bool binned = false;
  Curves curves;
  /// In the order given.
  std::vector<ModelResult> models;

  /// Those of the sample's people who have something to predict, with their trials and their scores.
  std::vector<const Participant*> people;
  std::vector<ScoredTrials> trials;
  std::vector<PersonScores> scores;
  /// The rest is only for a comparison that has such people.
  Verdict verdict{.reason = Verdict::Reason::too_little_data};
  Estimate chance, blind, descriptive;
  std::vector<Ceiling> ceilings;

  /// Best first; empty if nobody was scored.
  [[nodiscard]] std::vector<const ModelResult*> ranking() const;
};

/// Yokes every model to every participant, in memory. The files are only read.
Comparison compare(const CompareRequest& request, const Registry& registry,
                   const Progress& progress = no_progress);

}  // namespace panum
