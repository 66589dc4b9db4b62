#include "stimuli/raster/rasteriser.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>

#include <memory>

#include "stimuli/raster/rows.hpp"
#include "stimuli/raster/surfaces.hpp"

namespace panum {
namespace {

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

// One mark, on one channel of an image.
class Drawing {
 public:
  /// With `lays_background`, the pixels under the mark hold nothing yet.
  Drawing(const Mark& mark, int channel, EyeImage& image, bool lays_background)
      : aperture_(mark.aperture),
        area_(mark.aperture.bounds().within(image.screen())),
        blending_{.gain = static_cast<float>(mark.tint.gain[channel]),
                  .offset = static_cast<float>(mark.tint.offset[channel]),
                  .opacity = mark.opacity,
                  .adds = mark.blend == Blend::add,
                  .background = image.background},
        image_(image),
        lays_background_(lays_background) {}

  template <class Shape>
  void operator()(const std::vector<Shape>& shapes) const {
    const Tiling tiling{area_};
    const auto bins = bin(shapes, tiling);
    tbb::parallel_for(0, tiling.count(), [&](int index) {
      thread_local const auto tile = std::make_unique<Tile>();
      const Rect area = tile->area = tiling.tile(index);
      cover(*tile, shapes, bins[static_cast<std::size_t>(index)]);
      ApertureRows passed(aperture_, area);
      for (int y = area.y0; y < area.y1; ++y) {
        composite_row(*tile, y, passed.row(y), blending_, row_of(area, y));
      }
    });
  }
  void operator()(const Uniform& uniform) const { draw_rows(area_, UniformRows{uniform}); }
  void operator()(const Wave& wave) const { draw_rows(area_, WaveRows(wave, aperture_, area_)); }
  void operator()(const Bitmap& bitmap) const { draw_rows(area_.within(bitmap.area), BitmapRows{bitmap}); }
  void operator()(const Surface& surface) const { (*this)(project(surface, area_)); }

 private:
  [[nodiscard]] std::span<float> row_of(const Rect& area, int y) const {
    const std::span row(image_.pixels.data() + image_.patch.index(area.x0, y),
                        static_cast<std::size_t>(area.width()));
    if (lays_background_) std::ranges::fill(row, image_.background);
    return row;
  }

  // A band at a time, so that memory is written in order.
  template <class Rows>
  void draw_rows(const Rect& whole, const Rows& rows) const {
    const Tiling tiling{whole};
    if (whole.empty()) return;
    tbb::parallel_for(0, tiling.count() / tiling.columns(), [&](int band) {
      std::vector<std::pair<Rect, ApertureRows>> tiles;
      tiles.reserve(static_cast<std::size_t>(tiling.columns()));
      for (int column = 0; column < tiling.columns(); ++column) {
        const Rect area = tiling.tile(band * tiling.columns() + column);
        tiles.emplace_back(area, ApertureRows(aperture_, area));
      }
      RowRoom room{};
      for (int y = tiles[0].first.y0; y < tiles[0].first.y1; ++y) {
        for (auto& [area, passed] : tiles) {
          const std::span<float> pixels = row_of(area, y);
          const PaintedRow painted = rows(area.x0, y, pixels.size(), room);
          blend_row(painted.luminances, painted.opacities, passed.row(y), blending_, pixels);
        }
      }
    });
  }

  const Aperture& aperture_;
  Rect area_;
  Blending blending_;
  EyeImage& image_;
  bool lays_background_;
};

bool reaches_all_of(const Mark& mark, const Rect& patch) {
  const auto* bitmap = std::get_if<Bitmap>(&mark.paint);
  return mark.aperture.bounds().contains(patch) && (bitmap == nullptr || bitmap->area.contains(patch));
}

}  // namespace

void rasterise(std::span<const Mark> marks, EyeImage& image, int channel) {
  image.patch = {};
  for (const Mark& mark : marks) {
    image.patch = image.patch.with(mark.aperture.bounds().within(image.screen()));
  }
  image.pixels.resize(image.patch.area());
  bool is_bare = true;
  for (const Mark& mark : marks) {
    if (mark.only_channel.value_or(channel) != channel ||
        mark.aperture.bounds().within(image.screen()).empty()) {
      continue;
    }
    // A first mark as large as the patch lays the background as it goes, which saves a pass through memory.
    const bool lays_background = is_bare && reaches_all_of(mark, image.patch);
    if (is_bare && !lays_background) std::ranges::fill(image.pixels, image.background);
    is_bare = false;
    std::visit(Drawing(mark, channel, image, lays_background), mark.paint);
  }
}

void rasterise(const Scene& scene, int channel, StereoImage& images) {
  const auto draw_eye = [&](Eye eye) {
    images[eye].width = scene.size_px.x;
    images[eye].height = scene.size_px.y;
    images[eye].background = static_cast<float>(scene.views[eye].background[channel]);
    rasterise(scene.views[eye].marks, images[eye], channel);
  };
  tbb::parallel_invoke([&] { draw_eye(left_eye); }, [&] { draw_eye(right_eye); });
}

}  // namespace panum
