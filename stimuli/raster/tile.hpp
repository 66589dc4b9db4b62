// The rasteriser's unit of work and its SIMD kernels.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "stimuli/scene/marks.hpp"

namespace panum {

/// Pixels are held in blocks of 4 x 4, which fill SIMD lanes better than rows do when shapes are small.
/// Shapes arrive from the front, and a block that has become opaque is skipped by all those behind.
struct Tile {
  static constexpr int block = 4, block_area = block * block;
  static constexpr int columns = 64, rows = 16;  // in blocks; one bit of `open` for each column
  static constexpr int width = columns * block, height = rows * block;
  static constexpr std::size_t size = std::size_t{width} * height;

  Rect area;
  alignas(64) std::array<float, size> light;
  alignas(64) std::array<float, size> transmittance;
  std::array<std::uint64_t, rows> open;
};

/// Half the size of the box round a shape and its edge.
inline glm::vec2 reach_px(const Disc& disc) { return glm::vec2(disc.radius + 1); }
inline glm::vec2 reach_px(const Oriented& shape) {
  const float along = shape.half_length + 1;
  const float across = shape.half_width + 1;
  return {std::abs(shape.cos) * along + std::abs(shape.sin) * across,
          std::abs(shape.sin) * along + std::abs(shape.cos) * across};
}

/// Clears the tile and draws the shapes with the indices `order` into it.
void cover(Tile& tile, std::span<const Disc> shapes, std::span<const std::uint32_t> order);
void cover(Tile& tile, std::span<const Ellipse> shapes, std::span<const std::uint32_t> order);
void cover(Tile& tile, std::span<const Box> shapes, std::span<const std::uint32_t> order);

/// How a mark's paint joins one channel of the image.
struct Blending {
  float gain, offset, opacity;
  bool adds;
  float background;
};

/// Blends row `y` of the tile into `pixels`, in proportion to `passed`.
void composite_row(const Tile& tile, int y, std::span<const float> passed, const Blending& blending,
                   std::span<float> pixels);
/// The same for a row of smooth paint, whose `opacities` may be null.
void blend_row(const float* luminances, const float* opacities, std::span<const float> passed,
               const Blending& blending, std::span<float> pixels);

}  // namespace panum
