#pragma once

#include <string>

#include "models/api/registry.hpp"
#include "sessions/report/page.hpp"

namespace panum {

/// Markdown for every key of every table, or for the one layer, task, model or section with this name.
std::string reference(const Registry& registry, const std::string& name = {});

/// The shipped experiments, rigs and models: kind, name and a line about each.
TextRows catalogue(const Registry& registry);

}  // namespace panum
