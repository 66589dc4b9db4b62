// One person has one ID, whichever command it comes in by.
#pragma once

#include <set>

#include "sessions/core/recorder.hpp"

namespace panum {

/// Refuses a new ID that differs from a known one only in letter case, accents' encoding or stray spaces.
/// `holder` is the file that has the known ones.
void require_distinct_id(const std::string& id, const std::set<std::string>& known,
                         const std::string& holder);
std::set<std::string> ids_of_people(const std::vector<Session>& sessions);
/// A line for each pair of IDs that `require_distinct_id` would have refused, had they come into one file.
std::vector<std::string> lookalike_ids(const std::vector<Session>& sessions);

/// The ids of the sessions that `--exclude` names, by observer in any letter case or by session, and of the
/// models' sessions that replayed them. Refuses a name that matches nothing.
std::set<std::string> excluded_sessions(const std::vector<Session>& sessions,
                                        const std::vector<std::string>& names);

}  // namespace panum
