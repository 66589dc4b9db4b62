#include "stimuli/raster/rows.hpp"

namespace panum {

ApertureRows::ApertureRows(const Aperture& aperture, const Rect& area)
    : aperture_(aperture), width_(static_cast<std::size_t>(area.width())) {
  for (std::size_t i = 0; i < width_; ++i) {
    const double from_centre = area.x0 + static_cast<double>(i) - aperture.centre_px.x;
    by_column_[i] =
        aperture.round ? static_cast<float>(from_centre) : fade(aperture.half_size_px.x, from_centre);
  }
}

float ApertureRows::fade(double half_size_px, double from_centre_px) const {
  return edge_coverage(
      static_cast<float>((half_size_px - std::abs(from_centre_px)) / aperture_.half_edge_px()));
}

std::span<const float> ApertureRows::row(int y) {
  const double dy = y - aperture_.centre_px.y;
  if (aperture_.round) {
    fill_round_row(dy);
    return {row_.data(), width_};
  }
  const float down = fade(aperture_.half_size_px.y, dy);
  if (down == 1) return {by_column_.data(), width_};
  for (std::size_t i = 0; i < width_; ++i) row_[i] = by_column_[i] * down;
  return {row_.data(), width_};
}

// Only the two stretches that cross the edge need a square root for each pixel.
void ApertureRows::fill_round_row(double dy) {
  const double radius_px = aperture_.half_size_px.x;
  const auto column_at = [&](double side, double ring_px) {
    const double half_chord = std::sqrt(std::max(0.0, square(std::max(0.0, ring_px)) - square(dy)));
    return static_cast<std::size_t>(
        std::clamp(side * half_chord - by_column_[0], 0.0, static_cast<double>(width_)));
  };
  const double reach_px = aperture_.half_edge_px() + 2;
  const std::array ends{column_at(-1, radius_px + reach_px), column_at(-1, radius_px - reach_px),
                        column_at(1, radius_px - reach_px), column_at(1, radius_px + reach_px)};
  std::fill(row_.data(), row_.data() + ends[0], 0.0F);
  std::fill(row_.data() + ends[1], row_.data() + ends[2], 1.0F);
  std::fill(row_.data() + ends[3], row_.data() + width_, 0.0F);
  for (const std::size_t side : {0U, 2U}) {
    for (std::size_t i = ends[side]; i < ends[side + 1]; ++i) {
      row_[i] = fade(radius_px, std::sqrt(square(by_column_[i]) + square(dy)));
    }
  }
}

PaintedRow UniformRows::operator()(int /*x*/, int /*y*/, std::size_t count, RowRoom& room) const {
  std::fill_n(room.luminances.begin(), count, uniform.luminance);
  return {room.luminances.data()};
}

PaintedRow BitmapRows::operator()(int x, int y, std::size_t count, RowRoom& room) const {
  const auto in = [&](const Bitmap::Plane& plane) {
    return plane ? plane->data() + bitmap.area.index(x, y) : nullptr;
  };
  if (!bitmap.luminances) std::fill_n(room.luminances.begin(), count, bitmap.luminance);
  return {bitmap.luminances ? in(bitmap.luminances) : room.luminances.data(), in(bitmap.opacities)};
}

WaveRows::WaveRows(const Wave& wave, const Aperture& aperture, const Rect& area)
    : mean_(static_cast<float>(wave.mean)), fades_(wave.fades), area_(area) {
  const auto add = [&](Axis& to, int axis, int pixel) {
    const double at_deg = (pixel - aperture.centre_px[axis]) / wave.px_per_deg[axis];
    const double envelope = std::exp(-std::min(square(at_deg / wave.sigma_deg) / 2, 30.0));
    std::complex<double> carrier = std::polar(wave.fades ? 1 : envelope, wave.radians_per_deg[axis] * at_deg);
    // The amplitude may be negative, which std::polar does not allow.
    if (axis == 1) carrier = wave.amplitude * std::polar(1.0, wave.phase) * carrier;
    to.real.push_back(static_cast<float>(carrier.real()));
    to.imaginary.push_back(static_cast<float>(carrier.imag()));
    to.envelope.push_back(static_cast<float>(envelope));
  };
  for (int x = area.x0; x < area.x1; ++x) add(columns_, 0, x);
  for (int y = area.y0; y < area.y1; ++y) add(rows_, 1, y);
}

PaintedRow WaveRows::operator()(int x, int y, std::size_t count, RowRoom& room) const {
  const auto first = static_cast<std::size_t>(x - area_.x0);
  const auto row = static_cast<std::size_t>(y - area_.y0);
  const float real = rows_.real[row];
  const float imaginary = rows_.imaginary[row];
  const float mean = mean_;
  for (std::size_t i = 0; i < count; ++i) {
    room.luminances[i] = mean + (real * columns_.real[first + i] - imaginary * columns_.imaginary[first + i]);
  }
  if (!fades_) return {room.luminances.data()};
  const float envelope = rows_.envelope[row];
  for (std::size_t i = 0; i < count; ++i) room.opacities[i] = envelope * columns_.envelope[first + i];
  return {room.luminances.data(), room.opacities.data()};
}

}  // namespace panum
