// `panum simulate`.
#pragma once

#include "sessions/simulate/simulate.hpp"

namespace panum {

struct SimulateRequest {
  /// One of the two: an experiment, or a file whose people's trials are replayed.
  StudyRequest study;
  std::filesystem::path yoke;
  std::vector<std::string> models;
  std::filesystem::path database;
  std::size_t observers = 1;
  Seed seed = 1;
  bool keeps_gaze = false;
};

SimulationCount simulate(const SimulateRequest& request, const Registry& registry,
                         const Progress& progress = no_progress);
Json to_json(const SimulationCount& count);

}  // namespace panum
