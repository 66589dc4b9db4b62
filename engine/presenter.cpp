#include "engine/presenter.hpp"

#include "engine/draw_ahead.hpp"
#include "engine/messages.hpp"
#include "engine/responder.hpp"

namespace panum {
namespace {

// Two slots take turns for changing pictures, so that one is never written while it is on the screen.
constexpr std::size_t blank_slot = 0, changing_slot = 1, first_still_slot = 3;
constexpr std::size_t draw_ahead_pixels = 64'000'000;
constexpr double longest_logged_wait_s = 600;

class Showing {
 public:
  Showing(const Stage& stage, const Task& task, Screen& screen, Timing timing, Controls& controls)
      : stage_(stage),
        phases_(stage.shown().phases),
        task_(task),
        screen_(screen),
        timing_(timing),
        controls_(controls),
        responder_(task),
        period_us_(1e6 / stage.setup().rig.frame_hz()),
        setting_(responder_.setting()),
        ahead_(phases_.size()) {}

  Outcome run() {
    prepare();
    for (std::size_t phase = 0; phase < phases_.size() && !controls_.any(); ++phase) show(phase);
    const bool cut_short = controls_.any();
    lit_ = false;
    const Microseconds end_us = flip(blank_slot, FrameRecord::blank);
    await_response();

    ahead_.clear();
    responder_.finish(end_us, outcome_);
    if (spoiled_) outcome_.status = status::bad_timing;
    if (cut_short || !responder_.done()) outcome_.status = status::interrupted;
    return std::move(outcome_);
  }

 private:
  [[nodiscard]] bool changes(std::size_t phase) const {
    return stage_.moves(phase) || phases_[phase].uses(setting_name);
  }

  void load_text(std::size_t slot, const std::string& text) {
    Presentation echo{stage_.shown().background, 0, {{"echo", 0, "", {}}}};
    if (!text.empty()) {
      // To one eye, because a binocular mark would be a reference for distance.
      echo.phases[0].layers.push_back(text_on(text, echo.background));
      echo.phases[0].layers[0].values.set("eye", "left");
    }
    Stage(echo, stage_.setup()).draw({}, scratch_);
    screen_.load(slot, scratch_);
  }

  void prepare() {
    load_text(blank_slot, "");
    std::size_t flips = static_cast<std::size_t>(longest_logged_wait_s * 1e6 / period_us_);
    response_phase_ = phases_.size() - 1;
    for (std::size_t phase = 0; phase < phases_.size(); ++phase) {
      flips += static_cast<std::size_t>(stage_.frames(phase));
      if (task_.settings.has("phase") && phases_[phase].name == task_.settings.text("phase")) {
        response_phase_ = phase;
      }
      if (changes(phase)) {
        ahead_[phase] =
            std::make_unique<DrawAhead>(stage_, phase, setting_, draw_ahead_pixels / phases_.size());
        screen_.reserve(changing_slot);
        screen_.reserve(changing_slot + 1);
      } else {
        stage_.draw({phase}, scratch_);
        screen_.load(first_still_slot + phase, scratch_);
      }
    }
    outcome_.frames.reserve(flips);
    outcome_.onsets_us.resize(phases_.size());
  }

  Microseconds flip(std::size_t slot, int phase) {
    const bool paced = timing_ == Timing::unverified && due_us_;
    const Microseconds due_us = due_us_ ? std::llround(*due_us_) : 0;
    const Microseconds shown_us = screen_.flip(slot, lit_, paced ? due_us : 0);
    outcome_.frames.push_back({phase, due_us_ ? due_us : shown_us, shown_us});
    const bool late = outcome_.frames.back().is_late(1e6 / period_us_);
    const bool stimulus =
        phase != FrameRecord::blank && !phases_[static_cast<std::size_t>(phase)].layers.empty();
    spoiled_ =
        spoiled_ || (late && timing_ == Timing::verified && in_timed_phase_ && (stimulus || was_stimulus_));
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
      // A button box has no Space.
      const bool matches = event->key() == awaited || (awaited == "space" && event->key() == "button1");
      if (pressed && matches && event->time_us >= since_us) return true;
      responder_.take(*event);
    }
    setting_ = responder_.setting();
    return false;
  }

  // Lets a moment pass with nothing new to show. Shutter glasses need their two images all the time.
  void idle(std::size_t slot, int phase) {
    if (stage_.setup().rig.stereo == Stereo::frame_sequential) {
      time_us_ = flip(slot, phase);
    } else {
      due_us_.reset();
      time_us_ = screen_.rest();
    }
  }

  void show(std::size_t index) {
    const Phase& phase = phases_[index];
    const bool every_frame = phase.uses(setting_name);
    std::size_t slot = first_still_slot + index;
    for (int frame = 0; !phase.duration_ms || frame < stage_.frames(index); ++frame) {
      if (ahead_[index] && (every_frame || stage_.starts_picture({index, frame}))) {
        slot = changing_slot + turn_++ % 2;
        screen_.load(slot, ahead_[index]->next());
        ahead_[index]->release();
      }
      if (frame == 0) lit_ = !lit_;
      if (frame == 0 || phase.duration_ms || ahead_[index]) {
        time_us_ = flip(slot, static_cast<int>(index));
      } else {
        idle(slot, static_cast<int>(index));
      }
      if (frame == 0) outcome_.onsets_us[index] = time_us_;
      if (frame == 0 && index >= response_phase_ && !std::exchange(opened_, true)) responder_.open(time_us_);
      const bool released = take_input(phase.until_key, *outcome_.onsets_us[index]);
      responder_.advance(time_us_);
      const bool answered = !phase.duration_ms && phase.until_key.empty() && responder_.done();
      if (released || answered || controls_.any()) break;
    }
    if (!phase.duration_ms && !ahead_[index]) due_us_.reset();
  }

  void await_response() {
    if (!std::exchange(opened_, true)) responder_.open(outcome_.frames.back().shown_us);
    std::string echoed;
    std::size_t slot = blank_slot;
    take_input();
    while (!responder_.done() && !controls_.any()) {
      if (responder_.echo() != echoed) {
        echoed = responder_.echo();
        slot = changing_slot + turn_++ % 2;
        load_text(slot, echoed);
        due_us_.reset();
        flip(slot, FrameRecord::blank);
      }
      idle(slot, FrameRecord::blank);
      take_input();
      responder_.advance(time_us_);
    }
    if (slot != blank_slot) flip(blank_slot, FrameRecord::blank);
  }

  const Stage& stage_;
  const std::vector<Phase>& phases_;
  const Task& task_;
  Screen& screen_;
  Timing timing_;
  Controls& controls_;
  Responder responder_;
  double period_us_;
  std::atomic<double> setting_;
  std::vector<std::unique_ptr<DrawAhead>> ahead_;
  StereoImage scratch_;
  Outcome outcome_;

  std::size_t response_phase_ = 0, turn_ = 0;
  std::optional<double> due_us_;
  Microseconds time_us_ = 0;
  int last_phase_ = FrameRecord::blank;
  bool lit_ = false, opened_ = false, spoiled_ = false, was_stimulus_ = false, in_timed_phase_ = false;
};

}  // namespace

Outcome present(const Stage& stage, const Task& task, Screen& screen, Timing timing, Controls& controls) {
  return Showing(stage, task, screen, timing, controls).run();
}

}  // namespace panum
