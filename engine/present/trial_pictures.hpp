#pragma once

#include "engine/present/draw_ahead.hpp"
#include "engine/present/screen.hpp"

namespace panum {

/// Has a picture ready for each frame of one trial. Still phases are loaded when this is made, and changing
/// ones are drawn ahead.
class TrialPictures {
 public:
  /// Phases from `first_echoing_phase` on that wait for the response show what is being typed.
  TrialPictures(const Renderer& renderer, Screen& screen, const std::atomic<double>& setting,
                std::optional<std::size_t> first_echoing_phase);

  [[nodiscard]] bool changes(std::size_t phase) const { return ahead_[phase] != nullptr; }
  /// For each of a phase's frames in turn.
  FlipRequest next(std::size_t phase, int frame);
  [[nodiscard]] static FlipRequest blank() { return {}; }

  /// These draw, so they are for moments when nothing is timed. Each returns nothing unless a flip is needed.
  std::optional<FlipRequest> echo_over(std::size_t phase, std::string_view typed);
  std::optional<FlipRequest> echo_alone(std::string_view typed);
  /// After the last phase.
  void clear_echo() { echo_.set(""); }

 private:
  [[nodiscard]] bool echoes(std::size_t phase) const;
  FlipRequest fresh(const Channels& picture);

  const Renderer& renderer_;
  std::optional<std::size_t> first_echoing_phase_, echoed_phase_;
  Echo echo_;
  std::vector<std::unique_ptr<DrawAhead>> ahead_;
  Channels scratch_;
  std::size_t turn_ = 0;
};

}  // namespace panum
