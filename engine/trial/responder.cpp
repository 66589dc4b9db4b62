#include "engine/trial/responder.hpp"

#include <utf8.h>

#include <set>

#include "stimuli/base/io/table.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

constexpr std::size_t longest_number = 24;
constexpr std::string_view hold_event = "hold";

// A character of a number in any keyboard's script, as ASCII. Anything else is '?', so that 1/2 is not 12.
char figure_for(char32_t character) {
  // Latin, Arabic, Persian, Devanagari, Bengali, Thai and full-width digits.
  for (const char32_t zero : std::u32string_view(U"0\u0660\u06f0\u0966\u09e6\u0e50\uff10")) {
    if (character >= zero && character <= zero + 9) return static_cast<char>('0' + (character - zero));
  }
  if (std::u32string_view(U".,\u066b\uff0e\uff0c\u3002").find(character) != std::u32string_view::npos) {
    return '.';
  }
  if (std::u32string_view(U"-\u2212\uff0d").find(character) != std::u32string_view::npos) return '-';
  return character == U'+' ? '+' : '?';
}

bool is_one_character(std::string_view key) {
  return utf8::is_valid(key.begin(), key.end()) && utf8::distance(key.begin(), key.end()) == 1;
}

int direction_of(std::string_view key) {
  if (key.starts_with("pad")) key.remove_prefix(3);
  return int{key == "up" || key == "right"} - int{key == "down" || key == "left"};
}

bool accepts_a_setting(std::string_view key) { return key == "return" || key == "button1"; }

}  // namespace

bool is_for_answering(const Task& task, std::string_view key) {
  if (task.type->mode == ResponseMode::adjusted) return accepts_a_setting(key) || direction_of(key) != 0;
  if (task.type->mode == ResponseMode::typed) {
    return key == "return" || key == "backspace" ||
           (key.size() == 1 && figure_for(static_cast<char32_t>(key[0])) != '?');
  }
  return std::ranges::any_of(task.keys, [&](const auto& entry) { return entry.second == key; });
}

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

bool Responder::has_meaning(std::string_view key) const {
  return !key.empty() && (key == unfused_key_ || option_for(key) != nullptr);
}

bool Responder::listens_to_keyboard() const {
  const auto on_keyboard = [](const auto& entry) { return needs_focus(entry.second); };
  return task_.takes_a_number() || std::ranges::any_of(task_.keys, on_keyboard) ||
         (!unfused_key_.empty() && needs_focus(unfused_key_));
}

void Responder::take_held(const InputEvent& event) {
  if (task_.type->mode == ResponseMode::held &&
      (has_meaning(event.key()) || has_meaning(event.second_key()))) {
    take(event);
  }
}

void Responder::take(InputEvent event) {
  if (!has_meaning(event.key()) && has_meaning(event.second_key())) {
    event = {event.time_us, event.kind, event.second_key()};
  }
  // A typed number is read from the text that keys give, and all else from the keys themselves.
  const bool is_typing = task_.type->mode == ResponseMode::typed;
  if (event.kind == InputEvent::text
          ? !is_typing
          : is_typing && is_one_character(event.key()) && !has_meaning(event.key())) {
    return;
  }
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
  if (event.kind == InputEvent::text) return type_text(event.key());
  if (event.key() == unfused_key_) {
    settle(event, status::unfused);
    return true;
  }
  if (task_.type->mode == ResponseMode::typed) return type(event);
  option_ = option_for(event.key());
  if (option_ != nullptr) settle(event, status::ok);
  return option_ != nullptr;
}

bool Responder::type_text(std::string_view text) {
  out_of_range_ = false;
  if (!utf8::is_valid(text.begin(), text.end())) text = "?";
  for (const auto* at = text.begin(); at != text.end();) {
    const char32_t character = utf8::next(at, text.end());
    if (character == U' ') continue;
    if (typed_.size() == longest_number) typed_.pop_back();
    typed_ += typed_.size() + 1 == longest_number ? '?' : figure_for(character);
  }
  return true;
}

bool Responder::type(const InputEvent& event) {
  const std::string_view key = event.key();
  out_of_range_ = false;
  if (key == "backspace") {
    if (!typed_.empty()) typed_.pop_back();
  } else if (key == "return") {
    // A number that is out of range, or could be read two ways, is wiped, to be typed again.
    const auto number = parse_number(typed_);
    const auto is_in_range = [&](double value) { return value >= min_ && value <= max_; };
    if (!number || !is_in_range(*number) || (may_be_thousands(typed_) && is_in_range(1000 * *number))) {
      out_of_range_ = true;
      typed_.clear();
      return false;
    }
    setting_ = *number;
    settle(event, status::ok);
  } else {
    return false;
  }
  return true;
}

bool Responder::adjust(const InputEvent& event) {
  if (event.kind == InputEvent::down && accepts_a_setting(event.key())) {
    settle(event, status::ok);
    return true;
  }
  const int direction = direction_of(event.key());
  if (direction == 0) return false;
  setting_ = task_.adjusted(setting_, direction);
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
  // Whatever is down when the window opens is held from that moment.
  bool has_opened = false;
  const auto open_window = [&] {
    if (std::exchange(has_opened, true)) return;
    for (const std::string& option : down) outcome.events.push_back({start_us, "hold", option});
  };
  for (const auto& [event, as] : log_) {
    if (as != hold_event) continue;
    if (event.time_us > start_us) open_window();
    pass_time(event.time_us);
    const std::string& option = *option_for(event.key());
    if (event.kind == InputEvent::down) down.insert(option);
    if (event.kind == InputEvent::up) down.erase(option);
    if (!has_opened) continue;
    outcome.events.push_back({event.time_us, event.kind == InputEvent::down ? "hold" : "release", option});
  }
  open_window();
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
      outcome.events.push_back({event.time_us, std::string(as), as_utf8(event.key())});
    }
  }
  if (task_.type->mode == ResponseMode::held) summarise_holds(end_us, outcome);
  if (status_.empty()) return;
  outcome.status = status_;
  if (answered_us_) outcome.rt_s = static_cast<double>(*answered_us_ - *opened_us_) / 1e6;
  if (status_ == status::ok) outcome.response = option_ != nullptr ? *option_ : to_text(Value(setting_));
}

}  // namespace panum
