#pragma once

#include <array>
#include <map>
#include <mutex>

#include "engine/screen.hpp"

namespace panum {

/// Keys, mouse buttons, gamepads and button boxes, in one queue. SDL stamps events in whole milliseconds when
/// it is pumped, so the time is taken here, and `pump` must be called at least every millisecond.
class Input {
 public:
  /// On the thread that started the video.
  void pump(Controls& controls);
  /// On any thread.
  std::optional<InputEvent> take();

 private:
  void add(InputEvent::Kind kind, std::string_view name);

  std::mutex mutex_;
  std::array<InputEvent, 1024> queue_;
  std::size_t added_ = 0, taken_ = 0;
  std::map<int, int> hats_;
};

}  // namespace panum
