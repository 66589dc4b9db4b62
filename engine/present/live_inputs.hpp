#pragma once

#include "engine/present/screen.hpp"
#include "engine/trial/responder.hpp"

namespace panum {

/// All that can change while a trial runs: keys, the focus and an adjustment's setting. The frame loop
/// samples it once a frame, which allocates nothing.
class LiveInputs {
 public:
  LiveInputs(Screen& screen, Controls& controls, Responder& responder);

  /// Just before the first frame.
  void begin();
  /// Passes on what has arrived. Returns whether `awaited` went down at or after `since_us`.
  bool sample(std::string_view awaited = {}, Microseconds since_us = 0);
  /// For whichever thread draws.
  [[nodiscard]] const std::atomic<double>& setting() const { return setting_; }

 private:
  void obey_operator(const InputEvent& event);
  void watch_focus();

  Screen& screen_;
  Controls& controls_;
  Responder& responder_;
  std::atomic<double> setting_;
  int focus_losses_;
};

}  // namespace panum
