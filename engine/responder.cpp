#include "engine/responder.hpp"

#include <set>

#include "stimuli/base/text.hpp"

namespace panum {
namespace {

constexpr std::size_t longest_number = 12;
constexpr std::string_view hold_event = "hold";

}  // namespace

Responder::Responder(const Task& task) : task_(task), setting_(task.first_setting()) {
  if (task.settings.has("unfused_key")) unfused_key_ = task.settings.text("unfused_key");
  if (task.settings.has("timeout_ms")) timeout_us_ = std::lround(1000 * task.settings.number("timeout_ms"));
  if (task.takes_a_number()) {
    min_ = task.scale("min");
    max_ = task.scale("max");
    range_hint_ = fmt::format("From {} to {}", min_, max_);
  }
  typed_.reserve(longest_number);
  log_.reserve(task.type->mode == ResponseMode::held ? 50'000 : 500);
}

bool Responder::done() const {
  return !status_.empty() || task_.type->mode == ResponseMode::none || task_.type->mode == ResponseMode::held;
}

void Responder::advance(Microseconds time_us) {
  if (status_.empty() && opened_us_ && timeout_us_ && time_us > *opened_us_ + *timeout_us_) {
    status_ = status::timeout;
  }
}

const std::string* Responder::option_for(std::string_view key) const {
  const auto found = std::ranges::find_if(task_.keys, [&](const auto& entry) { return entry.second == key; });
  return found == task_.keys.end() ? nullptr : &found->first;
}

void Responder::take(const InputEvent& event) {
  const auto log = [&](std::string_view as) {
    if (log_.size() < log_.capacity()) log_.push_back({event, as});
  };
  advance(event.time_us);
  if (task_.type->mode == ResponseMode::held && option_for(event.key()) != nullptr) {
    if (event.kind != InputEvent::repeat) log(hold_event);
  } else if (event.kind == InputEvent::up) {
    return;
  } else if (!opened_us_ || event.time_us < *opened_us_) {
    log("early_key");
  } else if (!status_.empty()) {
    log("late_key");
  } else if (!use(event)) {
    log(event.kind == InputEvent::repeat ? "held_key" : "other_key");
  }
}

void Responder::settle(const InputEvent& event, std::string_view with_status) {
  answered_us_ = event.time_us;
  status_ = with_status;
}

bool Responder::use(const InputEvent& event) {
  if (task_.type->mode == ResponseMode::adjusted && adjust(event)) return true;
  if (event.kind == InputEvent::repeat) return false;
  if (event.key() == unfused_key_) {
    settle(event, status::unfused);
    return true;
  }
  if (task_.type->mode == ResponseMode::typed) return type(event);
  option_ = option_for(event.key());
  if (option_ != nullptr) settle(event, status::ok);
  return option_ != nullptr;
}

bool Responder::type(const InputEvent& event) {
  const std::string_view key = event.key() == "," ? "." : event.key();
  out_of_range_ = false;
  if (key == "backspace") {
    if (!typed_.empty()) typed_.pop_back();
  } else if (key == "return") {
    // A number out of range is wiped, to be typed again.
    const auto number = parse_number(typed_);
    if (!number || *number < min_ || *number > max_) {
      out_of_range_ = true;
      typed_.clear();
      return false;
    }
    setting_ = *number;
    settle(event, status::ok);
  } else if (key.size() == 1 && std::string_view("0123456789.-").find(key) != std::string_view::npos &&
             typed_.size() < longest_number) {
    typed_ += key;
  } else {
    return false;
  }
  return true;
}

bool Responder::adjust(const InputEvent& event) {
  const std::string_view key = event.key().starts_with("pad") ? event.key().substr(3) : event.key();
  if (event.kind == InputEvent::down && (key == "return" || key == "button1")) {
    settle(event, status::ok);
    return true;
  }
  const int direction = int{key == "up" || key == "right"} - int{key == "down" || key == "left"};
  if (direction == 0) return false;
  const Parameters& settings = task_.settings;
  const double moved = settings.has("step")
                           ? setting_ + direction * settings.number("step")
                           : setting_ * std::pow(1 + settings.number("step_percent") / 100, direction);
  setting_ = std::clamp(std::round(moved * 1e9) / 1e9, min_, max_);
  return true;
}

// Time with no key down, or with several, counts for no option.
void Responder::summarise_holds(Microseconds end_us, Outcome& outcome) const {
  const Microseconds start_us = opened_us_.value_or(end_us);
  std::map<std::string, double> held_us;
  for (const auto& entry : task_.keys) held_us[entry.first] = 0;
  std::set<std::string> down;
  std::string last;
  double switches = 0;
  Microseconds from_us = start_us;
  const auto pass_time = [&](Microseconds time_us) {
    const Microseconds to_us = std::clamp(time_us, start_us, end_us);
    if (down.size() == 1 && to_us > from_us) {
      held_us[*down.begin()] += static_cast<double>(to_us - from_us);
      switches += !last.empty() && last != *down.begin() ? 1 : 0;
      last = *down.begin();
    }
    from_us = to_us;
  };
  for (const auto& [event, as] : log_) {
    if (as != hold_event) continue;
    pass_time(event.time_us);
    const std::string& option = *option_for(event.key());
    if (event.kind == InputEvent::down) down.insert(option);
    if (event.kind == InputEvent::up) down.erase(option);
    outcome.events.push_back({event.time_us, event.kind == InputEvent::down ? "hold" : "release", option});
  }
  pass_time(end_us);
  for (const auto& [option, time_us] : held_us) {
    outcome.measures["share_" + option] =
        time_us / static_cast<double>(std::max<Microseconds>(1, end_us - start_us));
  }
  outcome.measures["switches"] = switches;
  const auto longest = std::ranges::max_element(held_us, {}, [](const auto& entry) { return entry.second; });
  if (longest->second > 0) outcome.response = longest->first;
}

void Responder::finish(Microseconds end_us, Outcome& outcome) const {
  for (const auto& [event, as] : log_) {
    if (as != hold_event) {
      outcome.events.push_back({event.time_us, std::string(as), std::string(event.key())});
    }
  }
  if (task_.type->mode == ResponseMode::held) summarise_holds(end_us, outcome);
  if (status_.empty()) return;
  outcome.status = status_;
  if (answered_us_) outcome.rt_s = static_cast<double>(*answered_us_ - *opened_us_) / 1e6;
  if (status_ == status::ok) outcome.response = option_ != nullptr ? *option_ : to_text(Value(setting_));
}

}  // namespace panum
