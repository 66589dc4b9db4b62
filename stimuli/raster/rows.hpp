// Apertures and smooth paints, a row of a tile at a time.
#pragma once

#include <complex>

#include "stimuli/raster/tile.hpp"

namespace panum {

using Row = std::array<float, Tile::width>;

/// How much of each pixel in a tile's rows an aperture lets through.
class ApertureRows {
 public:
  ApertureRows(const Aperture& aperture, const Rect& area);
  std::span<const float> row(int y);

 private:
  [[nodiscard]] float fade(double half_size_px, double from_centre_px) const;
  void fill_round_row(double dy);

  Aperture aperture_;
  std::size_t width_;
  Row by_column_{}, row_{};
};

/// Each of these gives `count` pixels from (x, y) rightwards. It may write them in `room`, or point
/// elsewhere.
struct PaintedRow {
  const float* luminances;
  /// Null if it is opaque.
  const float* opacities = nullptr;
};
struct RowRoom {
  Row luminances, opacities;
};

struct UniformRows {
  Uniform uniform;
  PaintedRow operator()(int x, int y, std::size_t count, RowRoom& room) const;
};

struct BitmapRows {
  const Bitmap& bitmap;
  PaintedRow operator()(int x, int y, std::size_t count, RowRoom& room) const;
};

/// Carrier and envelope both factor into a function of x and one of y.
class WaveRows {
 public:
  WaveRows(const Wave& wave, const Aperture& aperture, const Rect& area);
  PaintedRow operator()(int x, int y, std::size_t count, RowRoom& room) const;

 private:
  struct Axis {
    std::vector<float> real, imaginary, envelope;
  };

  float mean_;
  bool fades_;
  Rect area_;
  Axis columns_, rows_;
};

}  // namespace panum
