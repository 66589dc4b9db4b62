#include <GL/glew.h>

#include "engine/display/flip_clock.hpp"

namespace panum {
namespace {

class SwapFinishClock final : public FlipClock {
 public:
  SwapFinishClock(const RigWindows& windows, const Doubt* doubt) : windows_(windows), doubt_(doubt) {}

  [[nodiscard]] std::string name() const override { return "swap_finish"; }

  Flip wait_for_swap(std::size_t window) override {
    // A swap is only queued. Drawing into the new back buffer cannot finish until it has happened.
    glScissor(0, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glFinish();
    const Microseconds time_us = now_us();
    return {.shown_us = {time_us, time_us},
            .doubt = doubt_,
            .has_lag = windows_.plans[window].monitors.size() == 1};
  }

 private:
  const RigWindows& windows_;
  const Doubt* doubt_;
};

}  // namespace

std::unique_ptr<FlipClock> swap_finish_clock(const RigWindows& windows, const Doubt* doubt) {
  return std::make_unique<SwapFinishClock>(windows, doubt);
}

}  // namespace panum
