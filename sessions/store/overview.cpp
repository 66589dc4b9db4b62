#include "sessions/store/overview.hpp"

#include "sessions/analysis/selection.hpp"
#include "sessions/store/queries.hpp"

namespace panum {
namespace {

std::string state_of(const Database& database, const std::string& session) {
  if (is_superseded(database, session)) return "superseded";
  if (is_finished(database, session)) return "finished";
  return is_closed(database, session) ? "closed" : "unfinished";
}

}  // namespace

std::vector<SessionOverview> overview_of(const std::filesystem::path& file) {
  const Database database(file);
  std::vector<SessionOverview> sessions;
  for (const StoredSession& stored : select_sessions({file}, {}, read_sessions)) {
    const std::string& id = stored.session.id;
    sessions.push_back({stored.session, stored.study.experiment().name,
                        read_sittings(database, id).at(0).started_utc, count_usable(database, id),
                        is_finished(database, id), state_of(database, id)});
  }
  return sessions;
}

}  // namespace panum
