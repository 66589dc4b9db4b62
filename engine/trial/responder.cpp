#include "engine/trial/responder.hpp"

#include <algorithm>
#include <cmath>
#include "stimuli/base/text.hpp"

namespace panum {

Responder::Responder(const Task& task) : task_(task) {
  constexpr std::size_t most_logged = 500;
  if (task.settings.has("unfused_key")) unfused_key_ = task.settings.text("unfused_key");
  if (task.settings.has("timeout_ms")) timeout_us_ = std::lround(1000 * task.settings.number("timeout_ms"));
  log_.reserve(most_logged);
}

void Responder::advance(Microseconds time_us) {
  if (!fate_ && opened_us_ && timeout_us_ && time_us > *opened_us_ + *timeout_us_) fate_ = Fate::timeout;
}

const std::string* Responder::option_for(std::string_view key) const {
  const auto found = std::ranges::find_if(task_.keys, [&](const auto& entry) { return entry.second == key; });
  return found == task_.keys.end() ? nullptr : &found->first;
}

bool Responder::is_named(std::string_view key) const {
  return !key.empty() && (key == unfused_key_ || option_for(key) != nullptr);
}

bool Responder::listens_to_keyboard() const {
  const auto on_keyboard = [](const auto& entry) { return needs_focus(entry.second); };
  return task_.kind() == AnswerKind::number || std::ranges::any_of(task_.keys, on_keyboard) ||
         (!unfused_key_.empty() && needs_focus(unfused_key_));
}

void Responder::log(const InputEvent& event, std::string_view as) {
  if (log_.size() < log_.capacity()) log_.push_back({event, as});
}

void Responder::take(InputEvent event) {
  if (!is_named(event.key()) && is_named(event.second_key())) {
    event = {event.time_us, event.kind, event.second_key()};
  }
  if ((event.kind == InputEvent::text && !takes_text()) || intercept(event)) return;
  advance(event.time_us);
  if (event.kind == InputEvent::up) return;
  if (!opened_us_ || event.time_us < *opened_us_) return log(event, "early_key");
  if (fate_) return log(event, "late_key");
  if (use(event)) return;
  if (event.kind == InputEvent::down && event.key() == unfused_key_) return settle(event, Fate::unfused);
  log(event, event.kind == InputEvent::repeat ? "held_key" : "other_key");
}

void Responder::settle(const InputEvent& event, Fate fate) {
  answered_us_ = event.time_us;
  fate_ = fate;
}

void Responder::finish(Microseconds end_us, Outcome& outcome) const {
  for (const auto& [event, as] : log_) {
    outcome.events.push_back({event.time_us, std::string(as), as_utf8(event.key())});
  }
  if (fate_) outcome.fate = *fate_;
  if (answered_us_) outcome.rt_s = static_cast<double>(*answered_us_ - *opened_us_) / 1e6;
  complete(end_us, outcome);
}

}  // namespace panum
