// Showing a participant the number that they are typing.
#pragma once

#include <mutex>

#include "engine/trial/renderer.hpp"

namespace panum {

/// The frame loop sets the text, and whichever thread draws reads it.
class Echo {
 public:
  Echo() { text_.reserve(100); }

  /// Returns whether it has changed. Allocates nothing.
  bool set(std::string_view text);
  /// The phase, with the text below its stimulus.
  void draw_over(const Renderer& renderer, const Moment& moment, Channels& images) const;
  /// The text alone, in the middle of the background.
  void draw_alone(const Renderer& renderer, Channels& images) const;

 private:
  [[nodiscard]] std::string text() const;

  mutable std::mutex mutex_;
  std::string text_;
};

}  // namespace panum
