#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "stimuli/base/units.hpp"

namespace panum {

/// Pixels x0 <= x < x1 and y0 <= y < y1. Rows run downwards, and a pixel's centre has whole coordinates.
struct Rect {
  int x0 = 0, y0 = 0, x1 = 0, y1 = 0;

  bool operator==(const Rect&) const = default;
  [[nodiscard]] int width() const { return std::max(0, x1 - x0); }
  [[nodiscard]] int height() const { return std::max(0, y1 - y0); }
  [[nodiscard]] std::size_t area() const {
    return static_cast<std::size_t>(width()) * static_cast<std::size_t>(height());
  }
  [[nodiscard]] bool empty() const { return area() == 0; }
  [[nodiscard]] bool contains(const Rect& r) const {
    return r.x0 >= x0 && r.y0 >= y0 && r.x1 <= x1 && r.y1 <= y1;
  }
  [[nodiscard]] Rect grown(int margin) const { return {x0 - margin, y0 - margin, x1 + margin, y1 + margin}; }
  [[nodiscard]] Rect within(const Rect& r) const {
    return {std::max(x0, r.x0), std::max(y0, r.y0), std::min(x1, r.x1), std::min(y1, r.y1)};
  }
  [[nodiscard]] Rect with(const Rect& r) const {
    if (empty()) return r;
    if (r.empty()) return *this;
    return {std::min(x0, r.x0), std::min(y0, r.y0), std::max(x1, r.x1), std::max(y1, r.y1)};
  }
  /// Where pixel (x, y) lies in a row-major array of this rectangle.
  [[nodiscard]] std::ptrdiff_t index(int x, int y) const {
    return std::ptrdiff_t{y - y0} * (x1 - x0) + (x - x0);
  }
};

/// What one eye is shown, in linear light from 0 (black) to 1 (the display's white).
/// Only `patch`, the part that differs from the background, is held.
struct EyeImage {
  int width = 0, height = 0;
  float background = 0;
  Rect patch;
  std::vector<float> pixels;

  [[nodiscard]] Rect screen() const { return {0, 0, width, height}; }

  /// Copies any rectangle into `out`, row by row.
  void read(const Rect& area, std::span<float> out) const {
    std::ranges::fill(out, background);
    const Rect held = area.within(patch);
    if (held.empty()) return;
    for (int y = held.y0; y < held.y1; ++y) {
      std::copy_n(pixels.begin() + patch.index(held.x0, y), held.width(),
                  out.begin() + area.index(held.x0, y));
    }
  }
  [[nodiscard]] std::vector<float> read(const Rect& area) const {
    std::vector<float> out(area.area());
    read(area, out);
    return out;
  }
};

using StereoImage = PerEye<EyeImage>;
/// One for a grey picture; red, green and blue for a coloured one. All have the same patches.
using Channels = std::vector<StereoImage>;

}  // namespace panum
