#include "models/v1/gabor.hpp"

#include <cmath>

#include "models/v1/gabor_kernels.hpp"
#include "stimuli/base/error.hpp"

namespace panum {
namespace {

int nearest(double x) { return static_cast<int>(std::floor(x + 0.5)); }

// Calls set(tap, orientation, value) for Gabor taps whose first lies `first_px` from the exact centre.
template <class Set>
void for_each_tap(std::size_t count, double first_px, double sigma_px, std::span<const glm::dvec2> wave,
                  int axis, Set set) {
  std::vector<double> gaussian(count);
  double total = 0;
  for (std::size_t t = 0; t < count; ++t) {
    total += gaussian[t] = std::exp(-square((first_px + static_cast<double>(t)) / sigma_px) / 2);
  }
  for (std::size_t j = 0; j < wave.size(); ++j) {
    std::complex<double> carrier = std::polar(1 / total, wave[j][axis] * first_px);
    const std::complex<double> turn = std::polar(1.0, wave[j][axis]);
    for (std::size_t t = 0; t < count; ++t, carrier *= turn) {
      set(t, j, std::complex<float>(gaussian[t] * carrier));
    }
  }
}

}  // namespace

const float* ContrastImage::pixels(const Rect& area) {
  if (held_.empty() || !held_.contains(area)) {
    held_ = held_.with(area.grown(area.width() / 16));  // room for the eyes to move
    contrast_.resize(held_.area());
    image_->read(held_, contrast_);
    const float background = image_->background;
    const float per_background = 1 / background;
    for (float& pixel : contrast_) pixel = (pixel - background) * per_background;
  }
  return contrast_.data() + held_.index(area.x0, area.y0);
}

GaborBank::GaborBank(const GaborSettings& settings, double px_per_deg)
    : px_per_deg_(px_per_deg),
      sigma_px_(px_per_deg / settings.frequency_cpd / 2),  // half a wavelength, as in the authors' code
      half_taps_(nearest(3 * sigma_px_)),
      stride_(std::max(1, nearest(1.5 * sigma_px_))),
      half_grid_(static_cast<int>(2 * settings.pooling_sd_deg * px_per_deg / stride_ + 1e-6)) {
  if (sigma_px_ < 1) {
    refuse("the rig has {:.1f} px/deg, too few to show {} cycles/deg; use a larger scale", px_per_deg,
           settings.frequency_cpd);
  }
  for (std::size_t j = 0; j < waves_.size(); ++j) {
    const double theta = pi * static_cast<double>(j) / orientations;
    waves_[j] = glm::dvec2(std::cos(theta), std::sin(theta)) * (2 * pi * settings.frequency_cpd / px_per_deg);
  }
  double total = 0;
  for (int row = -half_grid_; row <= half_grid_; ++row) {
    for (int column = -half_grid_; column <= half_grid_; ++column) {
      const double sds = std::hypot(row, column) * stride_ / px_per_deg / settings.pooling_sd_deg;
      total += pooling_.emplace_back(static_cast<float>(std::exp(-square(sds) / 2)));
    }
  }
  for (float& weight : pooling_) weight = static_cast<float>(weight / total);

  const std::size_t taps = 2 * static_cast<std::size_t>(half_taps_) + 1;
  for (auto* lanes : {&down_taps_, &along_taps_}) lanes->resize(taps);
  const std::size_t width = 2 * static_cast<std::size_t>(half_grid_ * stride_) + taps;
  columns_.resize((width + columns_at_once - 1) / columns_at_once * columns_at_once);
  for (auto& responses : responses_) responses.resize(pooling_.size());
}

void GaborBank::filter(ContrastImage& image, glm::dvec2 gaze_px, std::vector<Lanes>& responses) {
  const int x = nearest(gaze_px.x);
  const int y = nearest(gaze_px.y);
  Rect area = Rect{x, y, x + 1, y + 1}.grown(half_grid_ * stride_ + half_taps_);
  if (!image.image().screen().contains(area)) {
    refuse(
        "the model's receptive fields, {:.1f} deg across, leave the rig's screen; use a wider rig or a "
        "smaller scale",
        area.width() / px_per_deg_);
  }
  area.x1 = area.x0 + static_cast<int>(columns_.size());

  const std::size_t taps = down_taps_.size();
  const auto put = [](Lanes& lanes, std::size_t j, std::array<float, 4> quarters) {
    for (std::size_t q = 0; q < quarters.size(); ++q) lanes[quarter * q + j] = quarters[q];
  };
  // Orientation 4 comes last, and takes the two lanes that orientation 0 has no use for.
  for_each_tap(taps, y - half_taps_ - gaze_px.y, sigma_px_, waves_, 1, [&](auto t, auto j, auto tap) {
    Lanes& lanes = down_taps_[t];
    tap *= 2;
    if (j < quarter) return put(lanes, j, {tap.real(), tap.imag(), tap.real(), tap.imag()});
    lanes[quarter] = tap.imag();
    lanes[3 * quarter] = tap.real();
  });
  for_each_tap(taps, x - half_taps_ - gaze_px.x, sigma_px_, waves_, 0, [&](auto t, auto j, auto tap) {
    Lanes& lanes = along_taps_[t];
    if (j < quarter) return put(lanes, j, {tap.real(), tap.real(), tap.imag(), tap.imag()});
    lanes[quarter] = lanes[3 * quarter] = tap.real();
  });

  const float* pixels = image.pixels(area);
  const std::size_t side = 2 * static_cast<std::size_t>(half_grid_) + 1;
  const auto stride = static_cast<std::size_t>(stride_);
  for (std::size_t row = 0; row < side; ++row) {
    filter_down(pixels + row * stride * image.row_length(), image.row_length(), down_taps_, columns_);
    filter_along(columns_, stride, along_taps_, std::span(responses).subspan(row * side, side));
  }
}

Moments GaborBank::moments(PerEye<ContrastImage>& images, Vergence eyes) {
  for (const Eye eye : both_eyes) {
    const EyeImage& image = images[eye].image();
    const glm::dvec2 centre_px((image.width - 1) / 2.0, (image.height - 1) / 2.0);
    const glm::dvec2 turned_px = glm::dvec2(eyes.horizontal_deg, -eyes.vertical_deg) * px_per_deg_;
    filter(images[eye], centre_px + eye_share(eye) * turned_px, responses_[eye]);
  }
  return pool(responses_[left_eye], responses_[right_eye], pooling_);
}

}  // namespace panum
