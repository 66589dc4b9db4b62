#include "engine/present/draw_ahead.hpp"

namespace panum {

DrawAhead::DrawAhead(const Renderer& renderer, std::size_t phase, const std::atomic<double>& setting,
                     std::size_t budget_pixels, const Echo* echo)
    : echo_(echo),
      follows_keys_(echo != nullptr || renderer.shown().phases[phase].uses(setting_name)),
      ring_(1),
      drawn_(1) {
  renderer.draw({phase, 0, setting}, ring_[0]);
  const std::size_t pixels = ring_[0][left_eye].pixels.size() + ring_[0][right_eye].pixels.size() + 1;
  ring_.resize(follows_keys_ ? 2 : std::clamp<std::size_t>(budget_pixels / pixels, 3, 240));
  thread_ = std::thread([this, &renderer, phase, &setting] { produce(renderer, phase, setting); });
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return finished_ || drawn_ == ring_.size(); });
}

DrawAhead::~DrawAhead() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void DrawAhead::produce(const Renderer& renderer, std::size_t phase, const std::atomic<double>& setting) {
  const Phase& it = renderer.shown().phases[phase];
  std::unique_lock lock(mutex_, std::defer_lock);
  try {
    for (int frame = 1; !it.duration_ms || frame < renderer.frames(phase); ++frame) {
      if (!follows_keys_ && !renderer.starts_picture({phase, frame})) continue;
      lock.lock();
      changed_.wait(lock, [&] { return stopping_ || drawn_ - used_ < ring_.size(); });
      if (stopping_) return;
      lock.unlock();
      const Moment moment{phase, frame, setting};
      StereoImage& picture = ring_[drawn_ % ring_.size()];
      echo_ != nullptr ? echo_->draw_over(renderer, moment, picture) : renderer.draw(moment, picture);
      lock.lock();
      ++drawn_;
      lock.unlock();
      changed_.notify_all();
    }
    lock.lock();
  } catch (...) {
    lock.lock();
    error_ = std::current_exception();
  }
  finished_ = true;
  changed_.notify_all();
}

const StereoImage& DrawAhead::next() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return error_ || used_ < drawn_; });
  if (used_ == drawn_) std::rethrow_exception(error_);
  return ring_[used_ % ring_.size()];
}

void DrawAhead::release() {
  {
    const std::lock_guard lock(mutex_);
    ++used_;
  }
  changed_.notify_all();
}

}  // namespace panum
