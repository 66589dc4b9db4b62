#include "engine/present/presenter.hpp"

#include "engine/present/live_inputs.hpp"
#include "engine/present/trial_pictures.hpp"
#include "stimuli/base/platform/real_time.hpp"

namespace panum {
namespace {

constexpr double longest_logged_wait_s = 600;

class Presenter {
 public:
  Presenter(const Renderer& renderer, const Task& task, Screen& screen, Timing timing, Controls& controls,
            const std::vector<FlipListener>& listeners)
      : renderer_(renderer),
        rig_(renderer.apparatus().rig),
        phases_(renderer.shown().phases),
        screen_(screen),
        timing_(timing),
        controls_(controls),
        listeners_(listeners),
        response_phase_(task.response_phase(renderer.shown())),
        responder_(task.type->responder(task)),
        schedule_(rig_, timing),
        inputs_(screen, controls, *responder_),
        pictures_(renderer, screen, inputs_.setting(),
                  responder_->takes_text() ? std::optional(response_phase_) : std::nullopt) {
    auto flips = static_cast<std::size_t>(longest_logged_wait_s * rig_.frame_hz());
    for (std::size_t phase = 0; phase < phases_.size(); ++phase) {
      flips += static_cast<std::size_t>(renderer.frames(phase));
    }
    outcome_.frames.reserve(flips);
    outcome_.onsets_us.resize(phases_.size());
  }

  Outcome run() {
    const RealTimePriority priority;
    inputs_.begin();
    for (std::size_t phase = 0; phase < phases_.size() && !controls_.any(); ++phase) show(phase);
    const bool cut_short = controls_.any();
    lit_ = false;
    flip(TrialPictures::blank(), FrameRecord::blank);
    const Microseconds end_us = time_us_;
    const Doubt* doubt = doubt_;
    await_response();

    responder_->finish(end_us, outcome_);
    if (timing_ != Timing::by_clock) mark_late_phases();
    if (timing_ == Timing::verified && doubt != nullptr) {
      outcome_.events.push_back({end_us, untimed_frames_event, std::string(doubt->cause)});
      outcome_.fate = Fate::bad_timing;
    }
    if (cut_short || controls_.await_focus || !responder_->done()) outcome_.fate = Fate::interrupted;
    return std::move(outcome_);
  }

 private:
  void flip(FlipRequest request, int phase) {
    request.photodiode_lit = lit_;
    request.earliest_us = schedule_.earliest_us();
    request.is_due = schedule_.is_due();
    const Flip shown = screen_.flip(request);
    const bool begins_phase = outcome_.frames.empty() || outcome_.frames.back().phase != phase;
    const FrameRecord& frame = outcome_.frames.emplace_back(schedule_.record(phase, shown));
    time_us_ = frame.shown_us;
    if (shown.doubt != nullptr) doubt_ = shown.doubt;
    for (const FlipListener& listener : listeners_) listener(frame, begins_phase);
  }

  // Lets a moment pass with nothing new to show.
  void rest() {
    schedule_.hold();
    time_us_ = screen_.rest();
  }

  void open_response_window() {
    if (!std::exchange(opened_, true)) responder_->open(time_us_);
  }

  void show(std::size_t index) {
    const Phase& phase = phases_[index];
    const auto number = static_cast<int>(index);
    // When the eyes take turns, a missed refresh harms even a still picture.
    const bool flips_every_frame = phase.duration_ms || pictures_.changes(index) || rig_.stereo.alternates();
    for (int frame = 0; !phase.duration_ms || frame < renderer_.frames(index); ++frame) {
      if (frame == 0) lit_ = !lit_;
      frame == 0 || flips_every_frame ? flip(pictures_.next(index, frame), number) : rest();
      if (!flips_every_frame) schedule_.hold();
      if (frame == 0) outcome_.onsets_us[index] = time_us_;
      if (index >= response_phase_) open_response_window();
      const bool released = inputs_.sample(phase.until_key, *outcome_.onsets_us[index]);
      responder_->advance(time_us_);
      const bool answered = phase.waits_for_response() && responder_->done();
      if (released || answered || controls_.any()) break;
      if (const auto echo = pictures_.echo_over(index, responder_->echo())) {
        schedule_.hold();
        flip(*echo, number);
        if (!flips_every_frame) schedule_.hold();
      }
    }
  }

  void await_response() {
    open_response_window();
    pictures_.clear_echo();
    bool has_echoed = false;
    inputs_.sample();
    while (!responder_->done() && !controls_.any()) {
      schedule_.hold();
      if (const auto echo = pictures_.echo_alone(responder_->echo())) {
        flip(*echo, FrameRecord::blank);
        has_echoed = true;
      }
      rest();
      inputs_.sample();
      responder_->advance(time_us_);
    }
    if (has_echoed) flip(TrialPictures::blank(), FrameRecord::blank);
  }

  void mark_late_phases() {
    const std::vector<double> overruns = overruns_ms(outcome_.frames, phases_.size(), rig_);
    for (std::size_t phase = 0; phase < phases_.size(); ++phase) {
      if (overruns[phase] == 0) continue;
      // The slack lets 16.67 allow one refresh at 60 Hz, and 8.3 one at 120.
      const bool spoils = timing_ == Timing::verified && overruns[phase] > allowance_ms(phases_, phase) + 0.1;
      outcome_.events.push_back(
          {.time_us = *outcome_.onsets_us[phase],
           .kind = late_frames_event,
           .detail = fmt::format("{} lasted {:.1f} ms too long{}", phases_[phase].name, overruns[phase],
                                 spoils ? ", which is more than it allows" : ""),
           .facts = {{"phase", phases_[phase].name}, {"late_ms", overruns[phase]}, {"spoilt", spoils}}});
      if (spoils) outcome_.fate = Fate::bad_timing;
    }
  }

  const Renderer& renderer_;
  const Rig& rig_;
  const std::vector<Phase>& phases_;
  Screen& screen_;
  Timing timing_;
  Controls& controls_;
  const std::vector<FlipListener>& listeners_;
  std::size_t response_phase_;
  std::unique_ptr<Responder> responder_;
  FrameSchedule schedule_;
  LiveInputs inputs_;
  TrialPictures pictures_;

  Outcome outcome_;
  /// Of the last flip or rest.
  Microseconds time_us_ = 0;
  const Doubt* doubt_ = nullptr;
  bool lit_ = false, opened_ = false;
};

}  // namespace

Outcome present(const Renderer& renderer, const Task& task, Screen& screen, Timing timing, Controls& controls,
                const std::vector<FlipListener>& listeners) {
  return Presenter(renderer, task, screen, timing, controls, listeners).run();
}

}  // namespace panum
