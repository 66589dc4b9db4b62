#include "engine/devices/tracker.hpp"

#include "engine/devices/lsl.hpp"
#include "engine/devices/tracker_line.hpp"
#include "stimuli/base/io/consent.hpp"
#include "stimuli/base/platform/real_time.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

constexpr double start_up_ms = 30'000;
constexpr std::size_t most_samples = 4'000'000;  // half an hour at 2 kHz

}  // namespace

Tracker::Tracker(const TrackerSettings& settings, const std::string& session, Controls& controls)
    : settings_(settings),
      controls_(controls),
      child_(settings.lsl_stream.empty() ? agreed_launch(settings.command, "the eye tracker", session)
                                         : lsl_gaze_launch(settings),
             settings.stall_ms / 1000),
      listener_([this] { listen(); }) {
  send("panum-tracker 1");
  align_clocks();
  const auto has_baseline = [&] {
    return !samples_.empty() && samples_.back().time_us - samples_.front().time_us > gaze_lead_us;
  };
  if (settings_.sends_samples && !wait_until(has_baseline, start_up_ms)) give_up("it sent no samples");
  if (const std::string reason = problem(); !reason.empty()) fail("{}", reason);
  started_ = true;
}

Tracker::~Tracker() {
  stopping_ = true;
  if (listener_.joinable()) listener_.join();
}

void Tracker::give_up(const std::string& reason) {
  const std::lock_guard lock(mutex_);
  if (problem_.empty()) problem_ = reason;
  if (started_ && !stopping_.exchange(true)) controls_.pause = true;
  stopping_ = true;
}

std::string Tracker::problem() {
  if (!stopping_) return "";
  if (listener_.joinable()) {
    listener_.join();
    problem_ = fmt::format("the eye tracker \"{}\" failed: {}{}", settings_.command + settings_.lsl_stream,
                           problem_, child_.stop_and_explain());
  }
  return problem_;
}

void Tracker::listen() {
  try {
    while (!stopping_) {
      if (const auto line = child_.try_read_line(0.01)) hear(trim(*line));
      if (started_ && settings_.sends_samples &&
          static_cast<double>(now_us() - last_heard_us_) > 1000 * settings_.stall_ms) {
        fail("it sent no sample for {} ms", settings_.stall_ms);
      }
    }
  } catch (const std::runtime_error& error) {
    give_up(error.what());
  }
}

void Tracker::hear(std::string_view line) {
  if (line.empty()) return;
  const Microseconds heard_us = now_us();
  const TrackerLine heard = read_tracker_line(line, settings_);
  const std::lock_guard lock(mutex_);
  if (const auto* its_us = std::get_if<Microseconds>(&heard)) {
    reply_ = {*its_us, heard_us};
    return;
  }
  GazeSample sample = std::get<GazeSample>(heard);
  if (!samples_.empty() && sample.time_us <= samples_.back().time_us) return;  // a frozen clock is a stall
  samples_.push_back(sample);
  if (samples_.size() > most_samples) samples_.pop_front();
  last_heard_us_ = sample.time_us = heard_us;
  controls_.gaze.set(sample);
}

void Tracker::send(const std::string& line) {
  try {
    const std::lock_guard lock(sending_);
    if (!stopping_) child_.write(line + "\n");
  } catch (const std::runtime_error& error) {
    give_up(error.what());
  }
}

template <class Ready>
bool Tracker::wait_until(Ready ready, double limit_ms) {
  for (const Microseconds start_us = now_us(); static_cast<double>(now_us() - start_us) < 1000 * limit_ms;) {
    if (const std::lock_guard lock(mutex_); ready() || stopping_) return ready();
    sleep_for(std::chrono::microseconds(200));
  }
  return false;
}

Microseconds Tracker::align_clocks() {
  Microseconds quickest_us = std::numeric_limits<Microseconds>::max();
  for (int trip = 0; trip < 5; ++trip) {
    const Microseconds sent_us = now_us();
    send("time");
    if (!wait_until([&] { return reply_.has_value(); }, started_ ? settings_.stall_ms : start_up_ms)) {
      give_up("it did not answer \"time\"");
      return 0;
    }
    const std::lock_guard lock(mutex_);
    const auto [its_us, heard_us] = *std::exchange(reply_, std::nullopt);
    if (heard_us - sent_us < quickest_us) {
      quickest_us = heard_us - sent_us;
      ours_minus_its_us_ = (sent_us + heard_us) / 2 - its_us;
    }
  }
  return quickest_us;
}

void Tracker::mark(const std::string& text) { send("mark " + text); }

std::vector<GazeSample> Tracker::samples(Microseconds from_us, Microseconds to_us) {
  if (!settings_.sends_samples) return {};
  if (!wait_until([&] { return !samples_.empty() && samples_.back().time_us + ours_minus_its_us_ >= to_us; },
                  2 * settings_.stall_ms)) {
    give_up("its samples lag behind its own clock");
  }
  const std::lock_guard lock(mutex_);
  while (!samples_.empty() && samples_.front().time_us + ours_minus_its_us_ < from_us) samples_.pop_front();
  std::vector<GazeSample> within;
  for (GazeSample sample : samples_) {
    sample.time_us += ours_minus_its_us_;
    if (sample.time_us <= to_us) within.push_back(sample);
  }
  return within;
}

}  // namespace panum
