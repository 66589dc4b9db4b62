// What is found out about a display before it is used.
#pragma once

#include "engine/display/display.hpp"
#include "engine/present/refresh_test.hpp"
#include "engine/rig/apparatus.hpp"

namespace panum {

/// Shows the background, and measures the refresh.
RefreshMeasurement test_display(Screen& screen, const DisplayFacts& facts, const Apparatus& apparatus,
                                double background, int flips);

inline constexpr Doubt altered_gamma_ramp{
    "the system's gamma ramp is not the identity, so luminances and contrasts would be wrong",
    "Turn off night light and any colour profile; `xrandr --output NAME --gamma 1:1:1 --brightness 1` resets "
    "the ramp."};

std::string name_of(GammaRamp ramp);
/// How to get the precautions that the system withheld. Empty if it withheld none.
std::string advice_on_precautions(const DisplayFacts& facts);

}  // namespace panum
