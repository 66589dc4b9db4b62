#include "stimuli/raster/tile.hpp"

#include <bit>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stimuli/raster/tile.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

// No fused multiply-adds here: targets without them would round differently.
HWY_BEFORE_NAMESPACE();
namespace panum::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, Tile::block_area>;
using Floats = hn::Vec<Tag>;

HWY_INLINE Floats all(float value) { return hn::Set(Tag(), value); }

HWY_INLINE Floats edge(Floats inside_px) {
  const Floats s = hn::Min(hn::Max(inside_px, all(-1)), all(1));
  return hn::Add(all(0.5F), hn::Mul(s, hn::Sub(all(1), hn::Mul(hn::Abs(s), all(0.5F)))));
}

HWY_INLINE Floats length(Floats x, Floats y) { return hn::Sqrt(hn::Add(hn::Mul(x, x), hn::Mul(y, y))); }

HWY_INLINE Floats along(const Oriented& shape, Floats x, Floats y) {
  return hn::Add(hn::Mul(x, all(shape.cos)), hn::Mul(y, all(shape.sin)));
}

HWY_INLINE Floats across(const Oriented& shape, Floats x, Floats y) {
  return hn::Sub(hn::Mul(y, all(shape.cos)), hn::Mul(x, all(shape.sin)));
}

HWY_INLINE Floats coverage(const Disc& disc, Floats x, Floats y) {
  return edge(hn::Sub(all(disc.radius), length(x, y)));
}

// The distance to the outline, to first order; exact for a circle.
HWY_INLINE Floats coverage(const Ellipse& ellipse, Floats x, Floats y) {
  const Floats u = hn::Div(hn::Add(hn::Abs(along(ellipse, x, y)), all(1e-6F)), all(ellipse.half_length));
  const Floats v = hn::Div(across(ellipse, x, y), all(ellipse.half_width));
  const Floats scale = length(u, v);
  const Floats gradient = length(hn::Div(u, all(ellipse.half_length)), hn::Div(v, all(ellipse.half_width)));
  return edge(hn::Div(hn::Mul(scale, hn::Sub(all(1), scale)), gradient));
}

// Both edges count, so a line thinner than the ramp keeps its total light.
HWY_INLINE Floats between(Floats at, float half) {
  return hn::Sub(edge(hn::Sub(all(half), at)), edge(hn::Sub(all(-half), at)));
}

HWY_INLINE Floats coverage(const Box& box, Floats x, Floats y) {
  return hn::Mul(between(along(box, x, y), box.half_length), between(across(box, x, y), box.half_width));
}

// Returns whether the block is now opaque.
template <class Shape>
HWY_INLINE bool cover_block(const Shape& shape, int x, int y, float* HWY_RESTRICT light,
                            float* HWY_RESTRICT transmittance) {
  alignas(64) static constexpr std::array<float, 16> lane_x{0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3};
  alignas(64) static constexpr std::array<float, 16> lane_y{0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3};
  const Tag d;
  Floats most = hn::Zero(d);
  for (std::size_t i = 0; i < Tile::block_area; i += hn::Lanes(d)) {
    const Floats dx = hn::Sub(hn::Add(all(static_cast<float>(x)), hn::Load(d, &lane_x[i])), all(shape.x));
    const Floats dy = hn::Sub(hn::Add(all(static_cast<float>(y)), hn::Load(d, &lane_y[i])), all(shape.y));
    const Floats before = hn::Load(d, transmittance + i);
    const Floats taken = hn::Mul(before, coverage(shape, dx, dy));
    const Floats after = hn::Sub(before, taken);
    hn::Store(hn::Add(hn::Load(d, light + i), hn::Mul(taken, all(shape.luminance))), d, light + i);
    hn::Store(after, d, transmittance + i);
    most = hn::Max(most, after);
  }
  return hn::AllTrue(d, hn::Eq(most, hn::Zero(d)));
}

template <class Shape>
HWY_INLINE void cover_all(Tile& tile, std::span<const Shape> shapes, std::span<const std::uint32_t> order) {
  const Rect area = tile.area;
  const int columns = (area.width() + Tile::block - 1) / Tile::block;
  const int rows = (area.height() + Tile::block - 1) / Tile::block;
  const auto start = [](int column, int row) {
    return (std::ptrdiff_t{row} * Tile::columns + column) * Tile::block_area;
  };
  for (int row = 0; row < rows; ++row) {
    std::fill_n(tile.light.begin() + start(0, row), start(columns, 0), 0.0F);
    std::fill_n(tile.transmittance.begin() + start(0, row), start(columns, 0), 1.0F);
  }
  tile.open.fill(~std::uint64_t{0});
  const auto block_of = [](float at, int origin, int count) {
    return std::clamp((static_cast<int>(at) - origin) >> 2, 0, count - 1);
  };
  for (const std::uint32_t index : order) {
    const Shape shape = shapes[index];
    const glm::vec2 reach = reach_px(shape);
    const int first = block_of(shape.x - reach.x + 1, area.x0, columns);
    const int last = block_of(shape.x + reach.x, area.x0, columns);
    const std::uint64_t touched = (~std::uint64_t{0} << first) & (~std::uint64_t{0} >> (63 - last));
    const int last_row = block_of(shape.y + reach.y, area.y0, rows);
    for (int row = block_of(shape.y - reach.y + 1, area.y0, rows); row <= last_row; ++row) {
      std::uint64_t& open = tile.open[static_cast<std::size_t>(row)];
      std::uint64_t closed = 0;
      for (std::uint64_t to_do = open & touched; to_do != 0; to_do &= to_do - 1) {
        const int column = std::countr_zero(to_do);
        const bool opaque = cover_block(shape, area.x0 + column * Tile::block, area.y0 + row * Tile::block,
                                        tile.light.data() + start(column, row),
                                        tile.transmittance.data() + start(column, row));
        closed |= std::uint64_t{opaque} << column;
      }
      open &= ~closed;
    }
  }
}

void cover_discs(Tile& tile, std::span<const Disc> shapes, std::span<const std::uint32_t> order) {
  cover_all(tile, shapes, order);
}
void cover_ellipses(Tile& tile, std::span<const Ellipse> shapes, std::span<const std::uint32_t> order) {
  cover_all(tile, shapes, order);
}
void cover_boxes(Tile& tile, std::span<const Box> shapes, std::span<const std::uint32_t> order) {
  cover_all(tile, shapes, order);
}

// One row from neighbouring blocks.
template <class D>
HWY_INLINE hn::Vec<D> load_row(D d, const float* first) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (hn::MaxLanes(D()) > Tile::block) {
    const hn::Half<D> half;
    const std::size_t blocks_in_half = hn::Lanes(half) / Tile::block;
    if (blocks_in_half > 0) {
      return hn::Combine(d, load_row(half, first + blocks_in_half * Tile::block_area), load_row(half, first));
    }
  }
#endif
  return hn::LoadU(d, first);
}

// `light` has already been weighted by its coverage.
template <class D>
HWY_INLINE void composite(D d, const float* light, const float* transmittance, const float* passed,
                          const Blending& how, float* pixels) {
  const auto one = hn::Set(d, 1.0F);
  const auto behind = hn::LoadU(d, pixels);
  const auto share = hn::Mul(hn::LoadU(d, passed), hn::Set(d, how.opacity));
  const auto clear = load_row(d, transmittance);
  const auto offset = hn::Set(d, how.adds ? how.offset - how.background : how.offset);
  const auto own =
      hn::Add(hn::Mul(load_row(d, light), hn::Set(d, how.gain)), hn::Mul(hn::Sub(one, clear), offset));
  const auto with_it = hn::Add(own, how.adds ? behind : hn::Mul(clear, behind));
  hn::StoreU(hn::Add(hn::Mul(share, with_it), hn::Mul(hn::Sub(one, share), behind)), d, pixels);
}

void composite_tile_row(const Tile& tile, int y, std::span<const float> passed, Blending how,
                        std::span<float> pixels) {
  constexpr std::size_t block = Tile::block;
  const auto row = static_cast<std::size_t>(y - tile.area.y0);
  const std::size_t first = row / block * Tile::columns * Tile::block_area + row % block * block;
  const auto at = [&](std::size_t x) { return first + x / block * Tile::block_area + x % block; };
  const Tag wide;
  std::size_t x = 0;
  for (; x + hn::Lanes(wide) <= pixels.size(); x += hn::Lanes(wide)) {
    composite(wide, &tile.light[at(x)], &tile.transmittance[at(x)], &passed[x], how, &pixels[x]);
  }
  for (; x < pixels.size(); ++x) {
    composite(hn::CappedTag<float, 1>(), &tile.light[at(x)], &tile.transmittance[at(x)], &passed[x], how,
              &pixels[x]);
  }
}

template <class D>
HWY_INLINE void blend(D d, const float* luminances, const float* opacities, const float* passed,
                      const Blending& how, std::size_t x, float* pixels) {
  const auto behind = hn::LoadU(d, pixels + x);
  auto opacity = hn::Set(d, how.opacity);
  if (opacities != nullptr) opacity = hn::Mul(hn::LoadU(d, opacities + x), opacity);
  const auto own =
      hn::Add(hn::Mul(hn::LoadU(d, luminances + x), hn::Set(d, how.gain)), hn::Set(d, how.offset));
  const auto change = hn::Sub(own, how.adds ? hn::Set(d, how.background) : behind);
  hn::StoreU(hn::Add(behind, hn::Mul(hn::Mul(hn::LoadU(d, passed + x), opacity), change)), d, pixels + x);
}

void blend_smooth_row(const float* luminances, const float* opacities, std::span<const float> passed,
                      Blending how, std::span<float> pixels) {
  const Tag wide;
  std::size_t x = 0;
  for (; x + hn::Lanes(wide) <= pixels.size(); x += hn::Lanes(wide)) {
    blend(wide, luminances, opacities, passed.data(), how, x, pixels.data());
  }
  for (; x < pixels.size(); ++x) {
    blend(hn::CappedTag<float, 1>(), luminances, opacities, passed.data(), how, x, pixels.data());
  }
}

}  // namespace panum::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace panum {

HWY_EXPORT(cover_discs);
HWY_EXPORT(cover_ellipses);
HWY_EXPORT(cover_boxes);
HWY_EXPORT(composite_tile_row);
HWY_EXPORT(blend_smooth_row);

void cover(Tile& tile, std::span<const Disc> shapes, std::span<const std::uint32_t> order) {
  HWY_DYNAMIC_DISPATCH(cover_discs)(tile, shapes, order);
}
void cover(Tile& tile, std::span<const Ellipse> shapes, std::span<const std::uint32_t> order) {
  HWY_DYNAMIC_DISPATCH(cover_ellipses)(tile, shapes, order);
}
void cover(Tile& tile, std::span<const Box> shapes, std::span<const std::uint32_t> order) {
  HWY_DYNAMIC_DISPATCH(cover_boxes)(tile, shapes, order);
}
void composite_row(const Tile& tile, int y, std::span<const float> passed, const Blending& blending,
                   std::span<float> pixels) {
  HWY_DYNAMIC_DISPATCH(composite_tile_row)(tile, y, passed, blending, pixels);
}
void blend_row(const float* luminances, const float* opacities, std::span<const float> passed,
               const Blending& blending, std::span<float> pixels) {
  HWY_DYNAMIC_DISPATCH(blend_smooth_row)(luminances, opacities, passed, blending, pixels);
}

}  // namespace panum
#endif
