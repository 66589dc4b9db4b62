#include "stimuli/raster/rasteriser.hpp"

#include <tbb/parallel_for.h>

#include <memory>

#include "stimuli/raster/tile.hpp"

namespace panum {
namespace {

// How much of each pixel in a tile's rows an aperture lets through.
class ApertureRows {
 public:
  ApertureRows(const Aperture& aperture, const Rect& area)
      : aperture_(aperture), width_(static_cast<std::size_t>(area.width())) {
    for (std::size_t i = 0; i < width_; ++i) {
      const double from_centre = area.x0 + static_cast<double>(i) - aperture.centre_px.x;
      by_column_[i] =
          aperture.round ? static_cast<float>(from_centre) : fade(aperture.half_size_px.x, from_centre);
    }
  }

  std::span<const float> row(int y) {
    const double dy = y - aperture_.centre_px.y;
    const float down = fade(aperture_.half_size_px.y, dy);
    if (!aperture_.round && down == 1) return {by_column_.data(), width_};
    for (std::size_t i = 0; i < width_; ++i) {
      row_[i] = aperture_.round
                    ? fade(aperture_.half_size_px.x, std::sqrt(square(by_column_[i]) + square(dy)))
                    : by_column_[i] * down;
    }
    return {row_.data(), width_};
  }

 private:
  [[nodiscard]] float fade(double half_size_px, double from_centre_px) const {
    return edge_coverage(
        static_cast<float>((half_size_px - std::abs(from_centre_px)) / aperture_.half_edge_px()));
  }

  Aperture aperture_;
  std::size_t width_;
  std::array<float, Tile::width> by_column_{}, row_{};
};

struct Tiling {
  Rect area;

  [[nodiscard]] int columns() const { return (area.width() + Tile::width - 1) / Tile::width; }
  [[nodiscard]] int count() const { return columns() * ((area.height() + Tile::height - 1) / Tile::height); }
  [[nodiscard]] Rect tile(int index) const {
    const int x = area.x0 + index % columns() * Tile::width;
    const int y = area.y0 + index / columns() * Tile::height;
    return Rect{x, y, x + Tile::width, y + Tile::height}.within(area);
  }
};

std::span<float> row_of(EyeImage& image, const Rect& area, int y) {
  return {image.pixels.data() + image.patch.index(area.x0, y), static_cast<std::size_t>(area.width())};
}

template <class Shape>
std::vector<std::vector<std::uint32_t>> bin(const std::vector<Shape>& shapes, const Tiling& tiling) {
  std::vector<std::vector<std::uint32_t>> bins(static_cast<std::size_t>(tiling.count()));
  for (auto& indices : bins) indices.reserve(2 * shapes.size() / bins.size());
  const Rect area = tiling.area;
  const int columns = tiling.columns();
  for (std::uint32_t i = 0; i < shapes.size(); ++i) {
    const Shape& shape = shapes[i];
    const glm::vec2 reach = reach_px(shape);
    const Rect box = Rect{static_cast<int>(shape.x - reach.x), static_cast<int>(shape.y - reach.y),
                          static_cast<int>(shape.x + reach.x) + 1, static_cast<int>(shape.y + reach.y) + 1}
                         .within(area);
    if (box.empty()) continue;
    for (int row = (box.y0 - area.y0) / Tile::height; row <= (box.y1 - 1 - area.y0) / Tile::height; ++row) {
      for (int column = (box.x0 - area.x0) / Tile::width; column <= (box.x1 - 1 - area.x0) / Tile::width;
           ++column) {
        (bins.begin() + std::ptrdiff_t{row} * columns + column)->push_back(i);
      }
    }
  }
  return bins;
}

template <class Shape>
void draw(const std::vector<Shape>& shapes, const Aperture& aperture, const Tiling& tiling, EyeImage& image) {
  const auto bins = bin(shapes, tiling);
  tbb::parallel_for(0, tiling.count(), [&](int index) {
    thread_local const auto tile = std::make_unique<Tile>();
    const Rect area = tile->area = tiling.tile(index);
    cover(*tile, shapes, bins[static_cast<std::size_t>(index)]);
    ApertureRows passed(aperture, area);
    for (int y = area.y0; y < area.y1; ++y) composite_row(*tile, y, passed.row(y), row_of(image, area, y));
  });
}

void draw(const Shading& shading, const Aperture& aperture, const Tiling& tiling, EyeImage& image) {
  tbb::parallel_for(0, tiling.count(), [&](int index) {
    const Rect area = tiling.tile(index);
    ApertureRows rows(aperture, area);
    std::array<float, Tile::width> luminance{};
    std::array<float, Tile::width> opacity{};
    for (int y = area.y0; y < area.y1; ++y) {
      const auto pixels = row_of(image, area, y);
      const auto passed = rows.row(y);
      opacity.fill(1);
      shading(area.x0, y, {luminance.data(), pixels.size()}, {opacity.data(), pixels.size()});
      for (std::size_t i = 0; i < pixels.size(); ++i) {
        pixels[i] += passed[i] * opacity[i] * (luminance[i] - pixels[i]);
      }
    }
  });
}

}  // namespace

void rasterise(std::span<const Mark> marks, EyeImage& image) {
  image.patch = {};
  for (const Mark& mark : marks) {
    image.patch = image.patch.with(mark.aperture.bounds().within(image.screen()));
  }
  image.pixels.assign(image.patch.area(), image.background);
  for (const Mark& mark : marks) {
    const Tiling tiling{mark.aperture.bounds().within(image.screen())};
    if (tiling.area.empty()) continue;
    std::visit([&](const auto& paint) { draw(paint, mark.aperture, tiling, image); }, mark.paint);
  }
}

}  // namespace panum
