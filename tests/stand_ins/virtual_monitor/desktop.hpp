#pragma once

#include <deque>

#include "tests/stand_ins/virtual_monitor/keyboard.hpp"
#include "tests/stand_ins/virtual_monitor/output.hpp"

namespace virtual_monitor {

/// Just enough of a desktop for full-screen windows: each fills the output that it asks for.
struct Desktop {
  Desktop(wl_display* its_display, const Settings& its_settings);

  wl_display* display;
  const Settings& settings;
  Keyboard keyboard;
  std::deque<Output> outputs;
};

}  // namespace virtual_monitor
