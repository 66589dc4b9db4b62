#pragma once

#include "engine/trial/keys.hpp"
#include "engine/trial/task.hpp"

namespace panum {

/// Turns a person's key presses into the answer to one task. `take` allocates nothing.
class Responder {
 public:
  explicit Responder(const Task& task);

  /// Keys that went down before this are logged and never scored.
  void open(Microseconds onset_us) { opened_us_ = onset_us; }
  void take(InputEvent event);
  /// For a key that went down before the trial began, and is still down.
  void take_held(const InputEvent& event);
  /// Lets a time-out run out.
  void advance(Microseconds time_us);

  /// Whether a key has settled it. A time-out is no answer.
  [[nodiscard]] bool is_answered() const { return answered_us_.has_value(); }
  /// Whether nothing more is awaited once the timed phases are over.
  [[nodiscard]] bool done() const;
  /// What has been typed, or the range after a number outside it.
  [[nodiscard]] const std::string& echo() const { return out_of_range_ ? range_hint_ : typed_; }
  /// Whether an answer could be missed or cut short while another window has the focus.
  [[nodiscard]] bool listens_to_keyboard() const;
  [[nodiscard]] double setting() const { return setting_; }

  void finish(Microseconds end_us, Outcome& outcome) const;

 private:
  // Returns whether the key meant anything.
  bool use(const InputEvent& event);
  bool type(const InputEvent& event);
  bool type_text(std::string_view text);
  bool adjust(const InputEvent& event);
  void settle(const InputEvent& event, std::string_view with_status);
  [[nodiscard]] const std::string* option_for(std::string_view key) const;
  [[nodiscard]] bool has_meaning(std::string_view key) const;
  void summarise_holds(Microseconds end_us, Outcome& outcome) const;

  const Task& task_;
  std::string unfused_key_;
  double min_ = 0, max_ = 0, setting_;
  std::optional<Microseconds> opened_us_, timeout_us_, answered_us_;
  std::string_view status_;
  const std::string* option_ = nullptr;
  std::string typed_, range_hint_;
  bool out_of_range_ = false;

  struct Logged {
    InputEvent event;
    std::string_view as;
  };
  std::vector<Logged> log_;
};

/// Whether a key gives, types or adjusts an answer in a task.
bool is_for_answering(const Task& task, std::string_view key);

}  // namespace panum
