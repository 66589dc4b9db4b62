#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#include "engine/present/echo.hpp"

namespace panum {

/// Draws a changing phase's pictures on another thread, so that the frame loop never does.
class DrawAhead {
 public:
  /// Returns once as many pictures as fit in `budget_pixels` are ready. A phase that follows `setting`, or
  /// has an `echo`, keeps only two ahead, so that it answers the keys promptly.
  DrawAhead(const Renderer& renderer, std::size_t phase, const std::atomic<double>& setting,
            std::size_t budget_pixels, const Echo* echo = nullptr);
  ~DrawAhead();
  DrawAhead(const DrawAhead&) = delete;
  DrawAhead& operator=(const DrawAhead&) = delete;

  /// Waits for the next picture, which stays valid until `release`.
  const StereoImage& next();
  void release();
  /// If so, every frame has a picture of its own.
  [[nodiscard]] bool follows_keys() const { return follows_keys_; }

 private:
  void produce(const Renderer& renderer, std::size_t phase, const std::atomic<double>& setting);

  const Echo* echo_;
  bool follows_keys_;
  std::vector<StereoImage> ring_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t drawn_ = 0, used_ = 0;
  bool stopping_ = false, finished_ = false;
  std::exception_ptr error_;
  std::thread thread_;
};

}  // namespace panum
