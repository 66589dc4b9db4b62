// Which stored sessions an analysis takes, and how it takes them.
#pragma once

#include "sessions/core/study.hpp"
#include "sessions/store/database.hpp"
#include "sessions/store/stored_studies.hpp"

namespace panum {

struct Selection {
  /// Keeps only the sessions of the experiment with this title or file name.
  std::string experiment;
  /// Observers, or ids of sessions.
  std::vector<std::string> exclude;
  /// `analysis.KEY=TOML`, in place of what was stored.
  std::vector<std::string> analysis;
};

struct StoredSession {
  std::filesystem::path file;
  Session session;
  /// With the analysis that was asked for.
  std::shared_ptr<const Design> design;
};

/// From those that `read` gives for each file. Refuses a name that matches nothing.
std::vector<StoredSession> select_sessions(const std::vector<std::filesystem::path>& files,
                                           const Selection& selection,
                                           std::vector<Session> (*read)(const Database&));

}  // namespace panum
