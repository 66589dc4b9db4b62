// Takes the place of the display in a build without SDL or OpenGL.
#include "engine/display/display.hpp"

namespace panum {
namespace {

[[noreturn]] void refuse_display() {
  refuse("this Panum was built without a display; build it with -DPANUM_DISPLAY=ON");
}

}  // namespace

void with_display(const Rig& /*rig*/, Controls& /*controls*/,
                  const std::function<void(Screen&, const DisplayFacts&)>& /*work*/) {
  refuse_display();
}

std::vector<Monitor> find_monitors() { return {}; }

void play_in_window(double /*frame_hz*/, const NextFrame& /*next_frame*/) { refuse_display(); }

}  // namespace panum
