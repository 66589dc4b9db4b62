// Simple cells: eight Gabor filters on a grid of points round the gaze, pooled into 32 numbers.
#pragma once

#include <array>
#include <complex>
#include <glm/vec2.hpp>
#include <vector>

#include "stimuli/base/image.hpp"

namespace panum {

inline constexpr std::size_t orientations = 8;

template <class T>
using PerOrientation = std::array<T, orientations>;

/// Pooled energies and the product L conj(R). They fix every complex cell, so no cell's map is ever built.
struct Moments {
  PerEye<PerOrientation<double>> energy{};
  PerOrientation<std::complex<double>> product{};
};

/// One eye's picture as contrast, held for the region round the gaze.
class ContrastImage {
 public:
  void look_at(const EyeImage& image) {
    image_ = &image;
    held_ = {};
  }
  /// Moves to another copy of the same picture.
  void follow(const EyeImage& image) { image_ = &image; }

  [[nodiscard]] const EyeImage& image() const { return *image_; }
  /// The first pixel of `area`. Rows are `row_length()` apart.
  const float* pixels(const Rect& area);
  [[nodiscard]] std::size_t row_length() const { return static_cast<std::size_t>(held_.width()); }

 private:
  const EyeImage* image_ = nullptr;
  Rect held_;
  std::vector<float> contrast_;
};

struct GaborSettings {
  double frequency_cpd = 3.5;
  /// The grid reaches two SDs each way.
  double pooling_sd_deg = 1.5;

  /// Among several scales, the coarsest pools twice as widely. It alone sees the largest steps, and with only
  /// 3 x 3 receptive fields it lost one in eight of them.
  [[nodiscard]] GaborSettings at_scale(int scale, bool among_several) const {
    return {frequency_cpd / scale, pooling_sd_deg * (among_several && scale == 8 ? 2 : 1)};
  }
};

class GaborBank {
 public:
  GaborBank(const GaborSettings& settings, double px_per_deg);

  /// The filters move with the eyes; the pixels never do. Throws if the filters leave the screen.
  Moments moments(PerEye<ContrastImage>& images, Vergence eyes);

  /// gabor_kernels.hpp says what the lanes hold at each stage.
  struct alignas(64) Lanes : std::array<float, 2 * orientations> {};

 private:
  void filter(ContrastImage& image, glm::dvec2 gaze_px, std::vector<Lanes>& responses);

  double px_per_deg_, sigma_px_;
  int half_taps_, stride_, half_grid_;
  /// Radians per pixel, from upright bars to level ones. The other three orientations mirror these.
  std::array<glm::dvec2, orientations / 2 + 1> waves_{};
  std::vector<float> pooling_;
  std::vector<Lanes> down_taps_, along_taps_, columns_;
  PerEye<std::vector<Lanes>> responses_;
};

}  // namespace panum
