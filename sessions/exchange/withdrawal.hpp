// Taking some sessions out of a database, with no trace of the people in the others.
#pragma once

#include "sessions/store/store.hpp"

namespace panum {

/// These sessions, less any operator's note that mentions one of the `ids`.
Extract extract_without(const Database& database, const std::vector<std::string>& sessions,
                        const std::vector<std::string>& ids);
/// Mentions of the `ids` that these sessions cannot do without, for the user to judge.
std::vector<std::string> remaining_mentions(const Database& database,
                                            const std::vector<std::string>& sessions,
                                            const std::vector<std::string>& ids);
/// A new file, built from the rows that are wanted, so that not even its free pages hold any others.
void copy_sessions(const Database& database, const Extract& extract, const std::filesystem::path& target);

}  // namespace panum
