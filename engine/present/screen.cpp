#include "engine/present/screen.hpp"

#include <thread>

namespace panum {

Microseconds from_steady(std::chrono::steady_clock::time_point time) {
  static const auto start = std::chrono::floor<std::chrono::microseconds>(std::chrono::steady_clock::now());
  return std::chrono::floor<std::chrono::microseconds>(time - start).count();
}

Microseconds now_us() { return from_steady(std::chrono::steady_clock::now()); }

void sleep_until(Microseconds time_us) {
  std::this_thread::sleep_for(std::chrono::microseconds(time_us - now_us()));
}

}  // namespace panum
