// The people whom a report is about, and what its reader must know of their data.
#pragma once

#include "sessions/analysis/participants.hpp"

namespace panum {

struct StudySample {
  /// The first session's, with its first usable trial.
  Study study;
  AnalysisPlan plan;
  Trial example;
  std::vector<Participant> people;
  std::vector<std::string> notices;
  bool of_people = false, imported = false;
};

StudySample read_sample(const std::vector<std::filesystem::path>& files, const Selection& selection);

}  // namespace panum
