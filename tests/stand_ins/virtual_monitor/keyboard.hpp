#pragma once

#include "tests/stand_ins/virtual_monitor/resources.hpp"

namespace virtual_monitor {

/// A seat with one US keyboard, for one client at a time.
class Keyboard {
 public:
  explicit Keyboard(wl_display* display);

  void focus(wl_resource* surface);
  /// `code` is from linux/input-event-codes.h.
  void send(std::uint32_t code, bool is_down);

 private:
  void give_to(wl_client* client, int version, std::uint32_t id);

  wl_display* display_;
  wl_resource* keyboard_ = nullptr;
  bool has_focus_ = false;
};

}  // namespace virtual_monitor
