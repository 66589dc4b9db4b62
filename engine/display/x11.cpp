#include "engine/display/x11.hpp"

#include <cstdio>
#include <cstdlib>
#include <memory>

#include "engine/present/screen.hpp"

// Last, because Xlib's macros and names clash with ordinary words.
#include <GL/glxew.h>

namespace panum {

void explain_lost_x_server() {
  XSetIOErrorHandler([](Display*) -> int {
    std::fputs(
        "panum: the connection to the display (X server) was lost. Every finished trial is saved; continue "
        "with `panum resume`.\n",
        stderr);
    std::_Exit(1);
  });
}

bool x_has_window_manager() {
  const std::unique_ptr<Display, int (*)(Display*)> display(XOpenDisplay(nullptr), XCloseDisplay);
  if (!display) return true;
  // Only one client may redirect the root window's children, and a window manager must.
  XWindowAttributes root{};
  XGetWindowAttributes(display.get(), DefaultRootWindow(display.get()), &root);
  return (root.all_event_masks & SubstructureRedirectMask) != 0;
}

std::optional<Microseconds> driver_flip_time() {
  if (!GLXEW_OML_sync_control) return std::nullopt;
  std::int64_t system_us = 0;
  std::int64_t refreshes = 0;
  std::int64_t swaps = 0;
  if (glXWaitForSbcOML(glXGetCurrentDisplay(), glXGetCurrentDrawable(), 0, &system_us, &refreshes, &swaps) ==
      0) {
    return std::nullopt;
  }
  // The extension does not say which clock it reads. Trust it only if that is the steady one.
  const Microseconds shown_us =
      from_steady(std::chrono::steady_clock::time_point(std::chrono::microseconds(system_us)));
  if (std::abs(shown_us - now_us()) > 1'000'000) return std::nullopt;
  return shown_us;
}

}  // namespace panum
