#include "engine/display/windows.hpp"

#include "engine/display/display.hpp"
#include "engine/display/x11.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

SDL_Rect bounds_of(int monitor) {
  SDL_Rect bounds{};
  if (SDL_GetDisplayBounds(monitor, &bounds) != 0) {
    refuse(
        "the rig uses monitor {} (counting from 0), and this computer has {}; with one monitor the modes "
        "that work are side-by-side, crossed, top-bottom, row-interleaved, column-interleaved, anaglyph and "
        "frame-sequential",
        monitor, count_of(static_cast<std::size_t>(SDL_GetNumVideoDisplays()), "monitor"));
  }
  return bounds;
}

Window open_window(const Rig& rig, SDL_Rect bounds, bool full_screen, int bits) {
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
  SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 0);
  SDL_GL_SetAttribute(SDL_GL_STEREO, rig.stereo == Stereo::quad_buffered ? 1 : 0);
  for (const auto gun : {SDL_GL_RED_SIZE, SDL_GL_GREEN_SIZE, SDL_GL_BLUE_SIZE}) {
    SDL_GL_SetAttribute(gun, bits);
  }
  const Uint32 flags = SDL_WINDOW_OPENGL | SDL_WINDOW_ALLOW_HIGHDPI |
                       (full_screen ? SDL_WINDOW_FULLSCREEN_DESKTOP : SDL_WINDOW_BORDERLESS);
  return {SDL_CreateWindow("Panum", bounds.x, bounds.y, bounds.w, bounds.h, flags), SDL_DestroyWindow};
}

// Drivers list 10-bit windows on 8-bit desktops too, and would round away the extra bits.
bool desktop_has_ten_bits(int monitor) {
  SDL_DisplayMode mode{};
  return SDL_GetDesktopDisplayMode(monitor, &mode) == 0 && mode.format == SDL_PIXELFORMAT_ARGB2101010;
}

[[noreturn]] void refuse_quad_buffers() {
  refuse(
      "this graphics driver offers no quad-buffered stereo; enable it in the driver, or use "
      "frame-sequential, side-by-side, top-bottom, an interleaved mode or anaglyph, which need none");
}

}  // namespace

Video::Video() {
  SDL_SetHint(SDL_HINT_VIDEO_MINIMIZE_ON_FOCUS_LOSS, "0");
  SDL_SetHint(SDL_HINT_JOYSTICK_ALLOW_BACKGROUND_EVENTS, "1");
  SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
  const bool started = SDL_Init(SDL_INIT_VIDEO) == 0;
  // With a missing or dead DISPLAY, SDL falls back to "offscreen" and reports success.
  const std::string driver = started ? SDL_GetCurrentVideoDriver() : "";
  if (!started || driver == "offscreen" || driver == "dummy" || driver == "evdev") {
    const std::string reason =
        started ? fmt::format("SDL has only its \"{}\" driver", driver) : SDL_GetError();
    SDL_Quit();
    refuse("there is no display that a person could see ({}); run Panum on the lab's desktop, or set DISPLAY",
           reason);
  }
  if (driver == "x11") explain_lost_x_server();
}

RigWindows::RigWindows(const Rig& rig) {
  std::vector<SDL_Rect> places{bounds_of(rig.monitor)};
  const bool spanned = rig.stereo == Stereo::two_monitors && places[0].w == 2 * rig.resolution_px.x;
  if (spanned) {
    places[0].w /= 2;
    places.push_back({places[0].x + places[0].w, places[0].y, places[0].w, places[0].h});
  } else if (rig.stereo == Stereo::two_monitors) {
    if (rig.monitor == rig.second_monitor) refuse("{}: monitor and second_monitor are the same", rig.name);
    places.push_back(bounds_of(rig.second_monitor));
  }
  int bits = rig.bits == 0 && desktop_has_ten_bits(rig.monitor) ? 10 : std::max(8, rig.bits);
  // On a bare X screen nobody answers a request for full screen, and SDL would wait 100 ms for it.
  const bool full_screen =
      !spanned && (std::string_view(SDL_GetCurrentVideoDriver()) != "x11" || x_has_window_manager());
  for (const SDL_Rect& place : places) {
    Window window = open_window(rig, place, full_screen, bits);
    if (!window && rig.bits == 0 && bits == 10) window = open_window(rig, place, full_screen, bits = 8);
    if (!window && rig.stereo == Stereo::quad_buffered) refuse_quad_buffers();
    if (!window && rig.bits == 10) {
      refuse("this display offers no 10-bit window; remove bits = 10 from the rig to dither 8 bits");
    }
    if (!window) fail("cannot open a window: {}", SDL_GetError());
    windows.push_back(std::move(window));
  }
  context.reset(SDL_GL_CreateContext(windows[0].get()));
  if (!context) fail("cannot start OpenGL 3.3: {}", SDL_GetError());
  int stereo = 0;
  SDL_GL_GetAttribute(SDL_GL_STEREO, &stereo);
  if (rig.stereo == Stereo::quad_buffered && stereo == 0) refuse_quad_buffers();
  SDL_PumpEvents();
  for (const Window& window : windows) {
    glm::ivec2 size_px;
    SDL_GL_GetDrawableSize(window.get(), &size_px.x, &size_px.y);
    if (size_px != rig.resolution_px) {
      refuse(
          "the screen has {} x {} pixels and {} says {} x {}, so every size would be wrong; correct the rig "
          "file, or the desktop's resolution and scaling",
          size_px.x, size_px.y, rig.name, rig.resolution_px.x, rig.resolution_px.y);
    }
  }
  SDL_ShowCursor(SDL_DISABLE);
  SDL_StopTextInput();
  SDL_GL_MakeCurrent(windows[0].get(), nullptr);
}

std::optional<Desktop> find_desktop() {
  if (SDL_getenv("DISPLAY") == nullptr && SDL_getenv("WAYLAND_DISPLAY") == nullptr) return std::nullopt;
  try {
    const Video video;
    SDL_DisplayMode mode{};
    SDL_GetDesktopDisplayMode(0, &mode);
    float dots_per_inch = 0;
    if (SDL_GetDisplayDPI(0, nullptr, &dots_per_inch, nullptr) != 0 || dots_per_inch < 30) dots_per_inch = 96;
    return Desktop{{mode.w, mode.h},
                   glm::dvec2(mode.w, mode.h) * (25.4 / dots_per_inch),
                   mode.refresh_rate >= 20 ? mode.refresh_rate : 60.0};
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace panum
