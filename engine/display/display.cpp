#include "engine/display/display.hpp"

#include <future>
#include <thread>

#include "engine/display/compositor.hpp"
#include "engine/display/input.hpp"
#include "engine/display/windows.hpp"
#include "engine/display/x11.hpp"

namespace panum {
namespace {

void sleep_us(Microseconds length_us) { std::this_thread::sleep_for(std::chrono::microseconds(length_us)); }

// Holds the GL context on the thread that makes it.
class Current {
 public:
  explicit Current(const RigWindows& windows) : window_(windows.windows[0].get()) {
    if (SDL_GL_MakeCurrent(window_, windows.context.get()) != 0) {
      fail("cannot use OpenGL: {}", SDL_GetError());
    }
    // Without GLX, as on Wayland, GLEW reports an error although it has loaded everything.
    const GLenum result = glewInit();
    if ((result != GLEW_OK && result != GLEW_ERROR_NO_GLX_DISPLAY) || !GLEW_VERSION_3_3) {
      fail("Panum needs OpenGL 3.3");
    }
    glGetError();
  }
  ~Current() { SDL_GL_MakeCurrent(window_, nullptr); }
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;

 private:
  SDL_Window* window_;
};

int framebuffer_bits() {
  int bits = 8;
  SDL_GL_GetAttribute(SDL_GL_GREEN_SIZE, &bits);
  return bits;
}

class GlScreen final : public Screen {
 public:
  GlScreen(const Rig& rig, const RigWindows& windows, Input& input)
      : rig_(rig), windows_(windows), input_(input), current_(windows), compositor_(rig, framebuffer_bits()) {
    facts_ = {reinterpret_cast<const char*>(glGetString(GL_RENDERER)), "swap_finish", framebuffer_bits(),
              true};
    for (std::size_t window = 0; window < windows.windows.size(); ++window) {
      select(window);
      facts_.swaps_wait = SDL_GL_SetSwapInterval(1) == 0 && facts_.swaps_wait;
      glClear(GL_COLOR_BUFFER_BIT);
      swap(0);
    }
    driver_times_ = facts_.swaps_wait && driver_flip_time().has_value();
    if (driver_times_) facts_.clock_source = "glx_oml";
  }

  [[nodiscard]] const DisplayFacts& facts() const { return facts_; }

  void load(std::size_t slot, const StereoImage& images) override { compositor_.load(slot, images); }
  void reserve(std::size_t slot) override { compositor_.reserve(slot); }
  std::optional<InputEvent> poll() override { return input_.take(); }
  std::vector<InputEvent> held_keys() override { return input_.held_keys(); }

  Microseconds rest() override {
    sleep_us(1000);
    return now_us();
  }

  Microseconds flip(std::size_t slot, bool photodiode_lit, Microseconds earliest_us) override {
    if (rig_.stereo == Stereo::frame_sequential) {
      compositor_.draw(slot, left_eye, photodiode_lit);
      swap(earliest_us);
      const Microseconds shown_us = wait_for_swap();
      compositor_.draw(slot, right_eye, photodiode_lit);
      swap(earliest_us == 0 ? 0 : earliest_us + std::lround(1e6 / rig_.refresh_hz));
      wait_for_swap();
      return shown_us;
    }
    if (rig_.stereo == Stereo::two_monitors) {
      // Each is swapped before the other is selected, which may discard its back buffer. The time is the
      // second's.
      for (const Eye place : both_eyes) {
        select(place);
        compositor_.draw(slot, place, photodiode_lit);
        swap(earliest_us);
      }
    } else {
      compositor_.draw_both(slot, photodiode_lit);
      swap(earliest_us);
    }
    return wait_for_swap();
  }

 private:
  void select(std::size_t window) {
    if (SDL_GL_MakeCurrent(windows_.windows[window].get(), windows_.context.get()) != 0) {
      fail("cannot draw on the second monitor: {}; put both on one X screen", SDL_GetError());
    }
  }

  static void swap(Microseconds earliest_us) {
    if (earliest_us > 0) {
      glFinish();
      sleep_us(earliest_us - now_us());
    }
    SDL_GL_SwapWindow(SDL_GL_GetCurrentWindow());
  }

  Microseconds wait_for_swap() const {
    if (driver_times_) {
      const auto shown_us = driver_flip_time();
      if (!shown_us) fail("the graphics driver has stopped giving flip times");
      return *shown_us;
    }
    // A swap is only queued. Drawing into the new back buffer cannot finish until it has happened.
    glScissor(0, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glFinish();
    return now_us();
  }

  const Rig& rig_;
  const RigWindows& windows_;
  Input& input_;
  Current current_;
  Compositor compositor_;
  DisplayFacts facts_;
  bool driver_times_ = false;
};

}  // namespace

void with_display(const Rig& rig, Controls& controls,
                  const std::function<void(Screen&, const DisplayFacts&)>& work) {
  const RigWindows windows(rig);
  Input input;
  const auto shared_keys = names_sharing_a_key();
  auto working = std::async(std::launch::async, [&] {
    GlScreen screen(rig, windows, input);
    DisplayFacts facts = screen.facts();
    facts.names_sharing_a_key = shared_keys;
    work(screen, facts);
  });
  SDL_InitSubSystem(SDL_INIT_JOYSTICK);
  while (working.wait_for(std::chrono::microseconds(300)) != std::future_status::ready) input.pump(controls);
  working.get();
}

}  // namespace panum
