#pragma once

#include <filesystem>

#include "sessions/core/recorder.hpp"

namespace panum {

struct SessionOverview {
  Session session;
  std::string experiment, started_utc;
  /// Those with status ok.
  std::size_t trials = 0;
  bool finished = false;
  /// finished, unfinished, closed or superseded.
  std::string state;
};

/// In the order in which they were added.
std::vector<SessionOverview> overview_of(const std::filesystem::path& file);

Json to_json(const std::vector<SessionOverview>& overview);

}  // namespace panum
