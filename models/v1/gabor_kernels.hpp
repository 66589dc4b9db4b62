// Orientations j and 8 - j share a vertical filter (re + i im), and their horizontal ones (cos + i sin) are
// conjugates. So four real products serve both, and 16 lanes hold all that one point needs:
//
//     quarter of the lanes    first       second      third       fourth
//     lanes j = 1, 2, 3       re cos      im cos      re sin      im sin
//     lane 0                  0's real    4's imag.   0's imag.   4's real
//
// Responses are then held as the real parts of orientations 0 1 2 3 4 7 6 5, and their imaginary parts.
#pragma once

#include <span>

#include "models/v1/gabor.hpp"

namespace panum {

using Lanes = GaborBank::Lanes;
inline constexpr std::size_t quarter = orientations / 2;

/// `filter_down` works on this many columns at once, so its output is padded to a multiple of it.
inline constexpr std::size_t columns_at_once = 8;

/// The vertical pass for one grid row: out[x] is the sum over t of top[t * row_length + x] * taps[t].
void filter_down(const float* top, std::size_t row_length, std::span<const Lanes> taps, std::span<Lanes> out);

/// The horizontal pass, at every `stride`th column.
void filter_along(std::span<const Lanes> columns, std::size_t stride, std::span<const Lanes> taps,
                  std::span<Lanes> out);

Moments pool(std::span<const Lanes> left, std::span<const Lanes> right, std::span<const float> weights);

}  // namespace panum
