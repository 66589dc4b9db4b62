// Numbers and tables as people read them.
#pragma once

#include <optional>
#include <string>

#include "sessions/statistics/estimate.hpp"

namespace panum {

using TextRows = std::vector<std::vector<std::string>>;

/// To three significant figures, without an exponent for everyday sizes.
std::string rounded(double value);
std::string rounded(double value, const std::optional<Range>& interval);
std::string rounded(const Estimate& estimate);

/// Columns padded with spaces, for a terminal.
std::string aligned(const TextRows& rows);

}  // namespace panum
