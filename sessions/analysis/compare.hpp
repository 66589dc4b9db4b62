#pragma once

#include "sessions/analysis/curves.hpp"
#include "sessions/analysis/participants.hpp"

namespace panum {

struct CompareRequest {
  std::vector<std::filesystem::path> files;
  Selection selection;
  /// By default those that the experiment names.
  std::vector<std::string> models;
  std::vector<std::string> fit;
  std::size_t showings = default_showings;
  Seed seed = 1;
};

struct ModelResult {
  std::string label;
  /// For each participant, the session in which it had their best parameters.
  std::vector<Session> sessions;
  /// Per trial. The differences are paired.
  Estimate log_likelihood, above_chance, behind_best;
  std::optional<Estimate> kappa;
  /// For each participant.
  std::vector<Values> fitted;
  /// One showing of everyone's trials.
  Observations trials;
  std::vector<Trace> traces;
  Curves curves;
  Fits fits;

  [[nodiscard]] std::string name() const {
    return label + (sessions.front().kind == kind::oracle ? " (oracle)" : "");
  }
};

struct Ceiling {
  std::string name;
  Estimate log_likelihood;
  std::optional<Estimate> kappa;
};

struct Comparison {
  Study study;
  AnalysisPlan plan;
  Trial example;
  std::vector<Participant> people;
  std::vector<std::string> notices;
  std::size_t showings = 0;
  bool of_people = false, imported = false, binned = false;
  Curves curves;
  /// In the order given.
  std::vector<ModelResult> models;
  /// Nothing if there was nothing to predict.
  std::optional<Estimate> chance;
  std::vector<Ceiling> ceilings;

  /// Best first.
  [[nodiscard]] std::vector<const ModelResult*> ranking() const;
};

/// Yokes every model to every participant, in memory. The files are only read.
Comparison compare(const CompareRequest& request, const Registry& registry,
                   const Progress& progress = no_progress);

}  // namespace panum
