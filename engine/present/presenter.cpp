#include "engine/present/presenter.hpp"

#include "engine/present/draw_ahead.hpp"
#include "engine/trial/responder.hpp"

namespace panum {
namespace {

// Two slots take turns for changing pictures, so that one is never written while it is on the screen.
constexpr std::size_t blank_slot = 0, changing_slot = 1, first_still_slot = 3;
constexpr std::size_t draw_ahead_pixels = 64'000'000;
constexpr double longest_logged_wait_s = 600;

bool is_awaited(const InputEvent& event, std::string_view awaited) {
  if (awaited == any_key) {
    // Not the click, or the Alt, with which the operator hands the focus back.
    const bool is_modifier = event.key().find(' ') != std::string_view::npos;
    return !is_modifier && !event.key().starts_with("mouse");
  }
  return event.is(awaited) || (awaited == "space" && event.is("button1"));  // a button box has no Space
}

class Presenter {
 public:
  Presenter(const Renderer& renderer, const Task& task, Screen& screen, Timing timing, Controls& controls)
      : renderer_(renderer),
        phases_(renderer.shown().phases),
        task_(task),
        screen_(screen),
        timing_(timing),
        controls_(controls),
        responder_(task.type->responder(task)),
        period_us_(1e6 / renderer.apparatus().rig.frame_hz()),
        setting_(responder_->setting()),
        ahead_(phases_.size()) {}

  Outcome run() {
    controls_.wants_text = responder_->takes_text();
    prepare();
    for (const InputEvent& held : screen_.held_keys()) responder_->take_held(held);
    watch_focus();
    for (std::size_t phase = 0; phase < phases_.size() && !controls_.any(); ++phase) show(phase);
    const bool cut_short = controls_.any();
    lit_ = false;
    const Microseconds end_us = flip(blank_slot, FrameRecord::blank);
    await_response();

    ahead_.clear();
    responder_->finish(end_us, outcome_);
    if (has_bad_timing_) outcome_.fate = Fate::bad_timing;
    if (cut_short || controls_.await_focus || !responder_->done()) outcome_.fate = Fate::interrupted;
    return std::move(outcome_);
  }

 private:
  [[nodiscard]] bool changes(std::size_t phase) const {
    return renderer_.moves(phase) || phases_[phase].uses(setting_name);
  }

  [[nodiscard]] bool echoes(std::size_t phase) const {
    return responder_->takes_text() && phase >= response_phase_ && !phases_[phase].duration_ms;
  }

  // Puts `scratch_` on the screen, at a moment when nothing is being timed. Returns its slot.
  std::size_t show_scratch(int phase) {
    const std::size_t slot = changing_slot + turn_++ % 2;
    screen_.load(slot, scratch_);
    due_us_.reset();
    time_us_ = flip(slot, phase);
    return slot;
  }

  // Once the answer is in, the rest of the trial needs no keys. A report is in only when the trial ends.
  void watch_focus() {
    const bool needs_keys = !responder_->is_answered() && responder_->listens_to_keyboard();
    const bool was_lost = !controls_.has_focus || controls_.focus_losses != focus_losses_;
    if (needs_keys && was_lost) controls_.await_focus = true;
  }

  void prepare() {
    echo_.draw_alone(renderer_, scratch_);
    screen_.load(blank_slot, scratch_);
    std::size_t flips = static_cast<std::size_t>(longest_logged_wait_s * 1e6 / period_us_);
    response_phase_ = task_.response_phase(renderer_.shown());
    for (std::size_t phase = 0; phase < phases_.size(); ++phase) {
      flips += static_cast<std::size_t>(renderer_.frames(phase));
      if (changes(phase)) {
        ahead_[phase] = std::make_unique<DrawAhead>(
            renderer_, phase, setting_, draw_ahead_pixels / phases_.size(), echoes(phase) ? &echo_ : nullptr);
        screen_.reserve(changing_slot);
        screen_.reserve(changing_slot + 1);
      } else {
        renderer_.draw({phase}, scratch_);
        screen_.load(first_still_slot + phase, scratch_);
      }
    }
    outcome_.frames.reserve(flips);
    outcome_.onsets_us.resize(phases_.size());
  }

  // A late flip leaves the frame before it on the screen for too long. That matters if the frame belonged to
  // a timed phase, and either it or the late one shows something. Without vsync, lateness is only logged.
  [[nodiscard]] bool lateness_alters_stimulus(bool shows_stimulus) const {
    return timing_ == Timing::verified && in_timed_phase_ && (shows_stimulus || was_stimulus_);
  }

  Microseconds flip(std::size_t slot, int phase) {
    const bool paced = timing_ == Timing::unverified && due_us_;
    const Microseconds due_us = due_us_ ? std::llround(*due_us_) : 0;
    const Microseconds shown_us = screen_.flip(slot, lit_, paced ? due_us : 0);
    outcome_.frames.push_back({phase, due_us_ ? due_us : shown_us, shown_us});
    const bool late = outcome_.frames.back().is_late(1e6 / period_us_);
    const bool stimulus =
        phase != FrameRecord::blank && !phases_[static_cast<std::size_t>(phase)].layers.empty();
    if (late && lateness_alters_stimulus(stimulus)) has_bad_timing_ = true;
    // By the clock, a phase keeps its length by catching up; lateness never eats into the next phase.
    const bool keeps_schedule = paced && (!late || phase == last_phase_);
    due_us_ = (keeps_schedule ? *due_us_ : static_cast<double>(shown_us)) + period_us_;
    was_stimulus_ = stimulus;
    in_timed_phase_ = phase != FrameRecord::blank && phases_[static_cast<std::size_t>(phase)].duration_ms;
    last_phase_ = phase;
    return shown_us;
  }

  // Returns whether `awaited` went down at or after `since_us`.
  bool take_input(std::string_view awaited = {}, Microseconds since_us = 0) {
    while (const auto event = screen_.poll()) {
      const bool pressed = event->kind == InputEvent::down;
      if (pressed && event->key() == stop_key) controls_.stop = true;
      if (pressed && event->key() == pause_key) controls_.pause = true;
      if (pressed && event->key() == void_key) controls_.void_last = true;
      const bool ends_wait = pressed && event->time_us >= since_us && is_awaited(*event, awaited);
      // The key that starts a trial may be the first of its report too.
      ends_wait ? responder_->take_held(*event) : responder_->take(*event);
      if (ends_wait) return true;
    }
    watch_focus();
    setting_ = responder_->setting();
    return false;
  }

  // Lets a moment pass with nothing new to show. Shutter glasses need their two images all the time.
  void idle(std::size_t slot, int phase) {
    if (renderer_.apparatus().rig.stereo == Stereo::frame_sequential) {
      time_us_ = flip(slot, phase);
    } else {
      due_us_.reset();
      time_us_ = screen_.rest();
    }
  }

  void show(std::size_t index) {
    const Phase& phase = phases_[index];
    std::size_t slot = first_still_slot + index;
    for (int frame = 0; !phase.duration_ms || frame < renderer_.frames(index); ++frame) {
      if (ahead_[index] && (ahead_[index]->follows_keys() || renderer_.starts_picture({index, frame}))) {
        slot = changing_slot + turn_++ % 2;
        screen_.load(slot, ahead_[index]->next());
      }
      if (frame == 0) lit_ = !lit_;
      if (frame == 0 || phase.duration_ms || ahead_[index]) {
        time_us_ = flip(slot, static_cast<int>(index));
      } else {
        idle(slot, static_cast<int>(index));
      }
      if (frame == 0) outcome_.onsets_us[index] = time_us_;
      if (frame == 0 && index >= response_phase_ && !std::exchange(opened_, true)) responder_->open(time_us_);
      const bool released = take_input(phase.until_key, *outcome_.onsets_us[index]);
      responder_->advance(time_us_);
      const bool answered = phase.waits_for_response() && responder_->done();
      if (released || answered || controls_.any()) break;
      if (echoes(index) && echo_.set(responder_->echo()) && !ahead_[index]) {
        echo_.draw_over(renderer_, {index}, scratch_);
        slot = show_scratch(static_cast<int>(index));
      }
    }
    if (!phase.duration_ms && !ahead_[index]) due_us_.reset();
  }

  void await_response() {
    if (!std::exchange(opened_, true)) responder_->open(outcome_.frames.back().shown_us);
    std::size_t slot = blank_slot;
    echo_.set("");
    take_input();
    while (!responder_->done() && !controls_.any()) {
      if (echo_.set(responder_->echo())) {
        echo_.draw_alone(renderer_, scratch_);
        slot = show_scratch(FrameRecord::blank);
      }
      idle(slot, FrameRecord::blank);
      take_input();
      responder_->advance(time_us_);
    }
    if (slot != blank_slot) flip(blank_slot, FrameRecord::blank);
  }

  const Renderer& renderer_;
  const std::vector<Phase>& phases_;
  const Task& task_;
  Screen& screen_;
  Timing timing_;
  Controls& controls_;
  std::unique_ptr<Responder> responder_;
  double period_us_;
  std::atomic<double> setting_;
  Echo echo_;
  int focus_losses_ = controls_.focus_losses;
  std::vector<std::unique_ptr<DrawAhead>> ahead_;
  StereoImage scratch_;
  Outcome outcome_;

  std::size_t response_phase_ = 0, turn_ = 0;
  std::optional<double> due_us_;
  Microseconds time_us_ = 0;
  int last_phase_ = FrameRecord::blank;
  bool lit_ = false, opened_ = false, has_bad_timing_ = false, was_stimulus_ = false, in_timed_phase_ = false;
};

}  // namespace

Outcome present(const Renderer& renderer, const Task& task, Screen& screen, Timing timing,
                Controls& controls) {
  return Presenter(renderer, task, screen, timing, controls).run();
}

}  // namespace panum
