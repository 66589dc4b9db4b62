#pragma once

#include <span>

#include "models/v1/gabor.hpp"

namespace panum {

using Lanes = GaborBank::Lanes;

/// `filter_down` works on this many columns at once, so its output is padded to a multiple of it.
inline constexpr std::size_t columns_at_once = 8;

/// The vertical pass for one grid row: out[x] is the sum over t of top[t * row_length + x] * taps[t].
void filter_down(const float* top, std::size_t row_length, std::span<const Lanes> taps, std::span<Lanes> out);

/// The horizontal pass, at every `stride`th column.
void filter_along(std::span<const Lanes> columns, std::size_t stride, std::span<const Lanes> cosine,
                  std::span<const Lanes> sine, std::span<Lanes> out);

Moments pool(std::span<const Lanes> left, std::span<const Lanes> right, std::span<const float> weights);

}  // namespace panum
