// What an export may replace in its folder, and what it must not leave there.
#pragma once

#include <set>
#include <vector>

#include "sessions/store/database.hpp"

namespace panum {

/// The files in `folder` that an earlier export of tables wrote: those that one in `format` would outdate, or
/// with `of_any_format` all of them. Refuses a BIDS dataset to whose subjects files have been added, since
/// the subjects may be numbered afresh.
std::vector<std::filesystem::path> files_of_earlier_export(const std::filesystem::path& folder,
                                                           const std::string& format, bool of_any_format);
/// With the subfolders that this empties.
void remove_earlier_export(const std::filesystem::path& folder,
                           const std::vector<std::filesystem::path>& files);

/// Refuses unless `source` has every row of the database at `path`, so that replacing it loses nothing.
void require_earlier_copy(const std::filesystem::path& path, const Database& source);
/// Refuses if a database in `folder`, other than those in `besides`, has one of these sessions.
void require_none_holds(const std::filesystem::path& folder, const std::set<std::string>& sessions,
                        const std::vector<std::filesystem::path>& besides);

}  // namespace panum
