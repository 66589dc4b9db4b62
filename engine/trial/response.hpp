// What an observer answered. It becomes text only when it is stored.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>
#include "stimuli/base/retina.hpp"

namespace panum {

/// On the sitting's clock for a person, and from the start of the trial for a model.
using Microseconds = std::int64_t;

/// The options whose keys were held over a stretch of time.
struct Holds {
  struct Change {
    Microseconds time_us = 0;
    std::string option;
    bool is_down = false;
  };
  std::vector<Change> changes;
  /// The one that was held alone for longest, if any was.
  std::optional<std::string> dominant;
};

class Response {
 public:
  /// No response.
  Response() = default;
  Response(std::string option) : held_(std::move(option)) {}
  Response(const char* option) : held_(std::string(option)) {}
  Response(double number) : held_(number) {}
  Response(Direction direction) : held_(direction) {}
  Response(Holds holds) : held_(std::move(holds)) {}
  static Response from_text(const std::optional<std::string>& text, bool is_number);

  explicit operator bool() const;
  /// The option that was chosen, or that was held for longest.
  [[nodiscard]] std::optional<std::string> option() const;
  /// The number that was given, or the option if it is one, as a rating is.
  [[nodiscard]] std::optional<double> number() const;
  [[nodiscard]] const Direction* direction() const { return std::get_if<Direction>(&held_); }
  [[nodiscard]] std::optional<std::string> text() const;

  bool operator==(const Response& other) const { return text() == other.text(); }

 private:
  std::variant<std::monostate, std::string, double, Direction, Holds> held_;
};

}  // namespace panum
