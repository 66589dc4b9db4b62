// All that is known of format 1. It lacks designs, roles, facts, and time series other than gaze.
#pragma once

#include "sessions/core/design.hpp"
#include "sessions/core/recorder.hpp"
#include "sessions/store/database.hpp"

namespace panum {

/// Gives the connection temporary views, through which the file reads as one of today's format. They do not
/// alter it.
void view_format_1_as_current(const Database& database);
/// Turns those views into tables. The sessions still need their designs.
void migrate_tables_of_format_1(const Database& database);

/// From the session's experiment file, or from its trials if that can no longer be read.
Design design_of_format_1(const Database& database, const Session& session);

}  // namespace panum
