#include "engine/present/trial_pictures.hpp"

namespace panum {
namespace {

// Two slots take turns for changing pictures, so that one is never written while it is on the screen.
constexpr std::size_t changing_slot = 1, first_still_slot = 3;
constexpr std::size_t draw_ahead_pixels = 64'000'000;

}  // namespace

TrialPictures::TrialPictures(const Renderer& renderer, Screen& screen, const std::atomic<double>& setting,
                             std::optional<std::size_t> first_echoing_phase)
    : renderer_(renderer), first_echoing_phase_(first_echoing_phase), ahead_(renderer.shown().phases.size()) {
  echo_.draw_alone(renderer, scratch_);
  screen.load(blank().slot, scratch_);
  for (std::size_t phase = 0; phase < ahead_.size(); ++phase) {
    if (renderer.moves(phase) || renderer.shown().phases[phase].uses(setting_name)) {
      ahead_[phase] = std::make_unique<DrawAhead>(renderer, phase, setting, draw_ahead_pixels / ahead_.size(),
                                                  echoes(phase) ? &echo_ : nullptr);
      screen.reserve(changing_slot, renderer.channels());
      screen.reserve(changing_slot + 1, renderer.channels());
    } else {
      renderer.draw({phase}, scratch_);
      screen.load(first_still_slot + phase, scratch_);
    }
  }
}

bool TrialPictures::echoes(std::size_t phase) const {
  return first_echoing_phase_ && phase >= *first_echoing_phase_ &&
         !renderer_.shown().phases[phase].duration_ms;
}

FlipRequest TrialPictures::fresh(const Channels& picture) {
  return {.slot = changing_slot + ++turn_ % 2, .fresh = &picture};
}

FlipRequest TrialPictures::next(std::size_t phase, int frame) {
  if (!changes(phase)) {
    return {.slot = phase == echoed_phase_ ? changing_slot + turn_ % 2 : first_still_slot + phase};
  }
  DrawAhead& ahead = *ahead_[phase];
  if (ahead.follows_keys() || renderer_.starts_picture({phase, frame})) return fresh(ahead.next());
  return {.slot = changing_slot + turn_ % 2};
}

std::optional<FlipRequest> TrialPictures::echo_over(std::size_t phase, std::string_view typed) {
  // A changing phase's next picture will have it.
  if (!echoes(phase) || !echo_.set(typed) || changes(phase)) return std::nullopt;
  echo_.draw_over(renderer_, {phase}, scratch_);
  echoed_phase_ = phase;
  return fresh(scratch_);
}

std::optional<FlipRequest> TrialPictures::echo_alone(std::string_view typed) {
  if (!echo_.set(typed)) return std::nullopt;
  echo_.draw_alone(renderer_, scratch_);
  return fresh(scratch_);
}

}  // namespace panum
