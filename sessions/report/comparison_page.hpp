#pragma once

#include "sessions/analysis/compare.hpp"
#include "sessions/report/page.hpp"

namespace panum {

Page comparison_page(const Comparison& comparison);

}  // namespace panum
