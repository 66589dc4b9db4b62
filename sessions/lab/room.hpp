#pragma once

#include "engine/present/messages.hpp"
#include "engine/present/presenter.hpp"
#include "engine/tasks/task_types.hpp"
#include "sessions/lab/console.hpp"

namespace panum {

/// A participant at an open display, and the operator beside them.
struct Room {
  Screen& screen;
  Controls& controls;
  const Apparatus& apparatus;
  Timing timing;
  Tell tell;
  /// Stores an event, at the present time.
  std::function<void(Event event)> log;
  /// Those of the trial at hand, which messages keep so that the eyes stay adapted.
  std::shared_ptr<PerEye<EyeSettings>> eyes = std::make_shared<PerEye<EyeSettings>>();

  /// Each returns false, or an interrupted outcome, if the operator stepped in.
  [[nodiscard]] Outcome show(const Presentation& shown, const Task& task) const {
    return present(Renderer(shown, apparatus), task, screen, timing, controls);
  }
  [[nodiscard]] bool say(const std::string& text, double background, const std::string& font = {}) const {
    log({.kind = "message", .detail = text});
    return show_adapted(message_screen(text, background, apparatus, font)).fate != Fate::interrupted;
  }
  [[nodiscard]] Outcome show_adapted(Presentation message) const {
    message.eyes = *eyes;
    return show(message, no_question());
  }
};

/// Runs one of the opening checks and stores its result. A failure waits for the operator, who may repeat it
/// or go on. Returns false if interrupted.
bool run_opening_check(const std::string& name, const Room& room);

}  // namespace panum
