#include "sessions/store/overview.hpp"

#include "sessions/store/queries.hpp"
#include "sessions/store/stored_studies.hpp"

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
  StoredStudies studies(database);
  for (const Session& session : read_sessions(database)) {
    sessions.push_back({.session = session,
                        .experiment = studies.design_of(session)->name,
                        .started_utc = read_sittings(database, session.id).at(0).started_utc,
                        .trials = count_usable(database, session.id),
                        .finished = is_finished(database, session.id),
                        .state = state_of(database, session.id)});
  }
  return sessions;
}

Json to_json(const std::vector<SessionOverview>& overview) {
  Json sessions = Json::array();
  for (const SessionOverview& one : overview) {
    const Session& session = one.session;
    sessions.push_back({{"session", session.id},
                        {"observer", session.observer},
                        {"kind", session.kind},
                        {"experiment", one.experiment},
                        {"started_utc", one.started_utc},
                        {"ipd_mm", session.known_ipd_mm() ? Json(session.ipd_mm) : Json()},
                        {"trials", one.trials},
                        {"finished", one.finished}});
    if (one.state == closed_event || one.state == superseded_event) sessions.back()[one.state] = true;
  }
  return {{"sessions", sessions}};
}

}  // namespace panum
