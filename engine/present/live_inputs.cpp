#include "engine/present/live_inputs.hpp"

namespace panum {
namespace {

bool is_awaited(const InputEvent& event, std::string_view awaited) {
  if (awaited == any_key) {
    // Not the click, or the Alt, with which the operator hands the focus back.
    const bool is_modifier = event.key().find(' ') != std::string_view::npos;
    return !is_modifier && !event.key().starts_with("mouse");
  }
  return event.is(awaited) || (awaited == "space" && event.is("button1"));  // a button box has no Space
}

}  // namespace

LiveInputs::LiveInputs(Screen& screen, Controls& controls, Responder& responder)
    : screen_(screen),
      controls_(controls),
      responder_(responder),
      setting_(responder.setting()),
      focus_losses_(controls.focus_losses) {
  controls.wants_text = responder.takes_text();
}

void LiveInputs::begin() {
  for (const InputEvent& held : screen_.held_keys()) responder_.take_held(held);
  watch_focus();
}

bool LiveInputs::sample(std::string_view awaited, Microseconds since_us) {
  while (const auto event = screen_.poll()) {
    const bool pressed = event->kind == InputEvent::down;
    if (pressed) obey_operator(*event);
    const bool ends_wait = pressed && event->time_us >= since_us && is_awaited(*event, awaited);
    // The key that starts a trial may be the first of its report too.
    ends_wait ? responder_.take_held(*event) : responder_.take(*event);
    if (ends_wait) return true;
  }
  watch_focus();
  setting_ = responder_.setting();
  return false;
}

void LiveInputs::obey_operator(const InputEvent& event) {
  if (event.key() == stop_key) controls_.stop = true;
  if (event.key() == pause_key) controls_.pause = true;
  if (event.key() == void_key) controls_.void_last = true;
}

// Once the answer is in, the rest of the trial needs no keys. A report is in only when the trial ends.
void LiveInputs::watch_focus() {
  const bool needs_keys = !responder_.is_answered() && responder_.listens_to_keyboard();
  const bool was_lost = !controls_.has_focus || controls_.focus_losses != focus_losses_;
  if (needs_keys && was_lost) controls_.await_focus = true;
}

}  // namespace panum
