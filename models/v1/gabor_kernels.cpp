#include "models/v1/gabor_kernels.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/v1/gabor_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

// Lanes run over orientations and not over pixels, so neither pass needs a transpose or a sum across lanes,
// and every scale fills its vectors.
HWY_BEFORE_NAMESPACE();
namespace panum::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void down(const float* top, std::size_t row_length, std::span<const Lanes> taps, std::span<Lanes> out) {
  const hn::CappedTag<float, 2 * orientations> d;
  for (std::size_t x = 0; x < out.size(); x += columns_at_once) {
    for (std::size_t lane = 0; lane < 2 * orientations; lane += hn::Lanes(d)) {
      // Named one by one because some targets' vectors cannot go in an array.
      auto s0 = hn::Zero(d), s1 = s0, s2 = s0, s3 = s0, s4 = s0, s5 = s0, s6 = s0, s7 = s0;
      const float* pixel = top + x;
      for (const Lanes& tap : taps) {
        const auto k = hn::Load(d, &tap[lane]);
        s0 = hn::MulAdd(hn::Set(d, pixel[0]), k, s0);
        s1 = hn::MulAdd(hn::Set(d, pixel[1]), k, s1);
        s2 = hn::MulAdd(hn::Set(d, pixel[2]), k, s2);
        s3 = hn::MulAdd(hn::Set(d, pixel[3]), k, s3);
        s4 = hn::MulAdd(hn::Set(d, pixel[4]), k, s4);
        s5 = hn::MulAdd(hn::Set(d, pixel[5]), k, s5);
        s6 = hn::MulAdd(hn::Set(d, pixel[6]), k, s6);
        s7 = hn::MulAdd(hn::Set(d, pixel[7]), k, s7);
        pixel += row_length;
      }
      std::size_t column = x;
      const auto store = [&](auto sum) HWY_ATTR { hn::Store(sum, d, &out[column++][lane]); };
      store(s0), store(s1), store(s2), store(s3), store(s4), store(s5), store(s6), store(s7);
    }
  }
}

HWY_INLINE void combine(const Lanes& sums, Lanes& out) {
  const hn::CappedTag<float, quarter> d;
  static constexpr std::array<float, quarter> is_mirrored{0, 1, 1, 1};
  for (std::size_t j = 0; j < quarter; j += hn::Lanes(d)) {
    const auto mirrored = hn::LoadU(d, &is_mirrored[j]);
    const auto re_cos = hn::Load(d, &sums[j]), im_cos = hn::Load(d, &sums[quarter + j]);
    const auto re_sin = hn::Load(d, &sums[2 * quarter + j]), im_sin = hn::Load(d, &sums[3 * quarter + j]);
    hn::Store(hn::NegMulAdd(mirrored, im_sin, re_cos), d, &out[j]);
    hn::Store(hn::MulAdd(mirrored, re_cos, im_sin), d, &out[quarter + j]);
    hn::Store(hn::MulAdd(mirrored, im_cos, re_sin), d, &out[2 * quarter + j]);
    hn::Store(hn::NegMulAdd(mirrored, re_sin, im_cos), d, &out[3 * quarter + j]);
  }
}

void along(std::span<const Lanes> columns, std::size_t stride, std::span<const Lanes> taps,
           std::span<Lanes> out) {
  const hn::CappedTag<float, 2 * orientations> d;
  // Six points at once keep the multiplier busy; past the end they repeat the last.
  std::array<Lanes, 6> sums;
  std::array<const Lanes*, sums.size()> from;
  for (std::size_t first = 0; first < out.size(); first += sums.size()) {
    for (std::size_t i = 0; i < from.size(); ++i) {
      from[i] = &columns[std::min(first + i, out.size() - 1) * stride];
    }
    for (std::size_t lane = 0; lane < 2 * orientations; lane += hn::Lanes(d)) {
      auto s0 = hn::Zero(d), s1 = s0, s2 = s0, s3 = s0, s4 = s0, s5 = s0;
      for (std::size_t t = 0; t < taps.size(); ++t) {
        const auto k = hn::Load(d, &taps[t][lane]);
        const auto add = [&](std::size_t i, auto& sum)
                             HWY_ATTR { sum = hn::MulAdd(hn::Load(d, &from[i][t][lane]), k, sum); };
        add(0, s0), add(1, s1), add(2, s2), add(3, s3), add(4, s4), add(5, s5);
      }
      std::size_t slot = 0;
      const auto store = [&](auto sum) HWY_ATTR { hn::Store(sum, d, &sums[slot++][lane]); };
      store(s0), store(s1), store(s2), store(s3), store(s4), store(s5);
    }
    for (std::size_t i = 0; i < sums.size() && first + i < out.size(); ++i) combine(sums[i], out[first + i]);
  }
}

void pool_products(std::span<const Lanes> left, std::span<const Lanes> right, std::span<const float> weights,
                   Lanes& energies, Lanes& products) {
  const hn::CappedTag<float, orientations> d;
  for (std::size_t re = 0, im = orientations; re < orientations; re += hn::Lanes(d), im += hn::Lanes(d)) {
    auto left_energy = hn::Zero(d), right_energy = left_energy, real = left_energy, imaginary = left_energy;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const auto w = hn::Set(d, weights[i]);
      const auto lr = hn::Load(d, &left[i][re]), li = hn::Load(d, &left[i][im]);
      const auto rr = hn::Load(d, &right[i][re]), ri = hn::Load(d, &right[i][im]);
      left_energy = hn::MulAdd(w, hn::MulAdd(lr, lr, hn::Mul(li, li)), left_energy);
      right_energy = hn::MulAdd(w, hn::MulAdd(rr, rr, hn::Mul(ri, ri)), right_energy);
      real = hn::MulAdd(w, hn::MulAdd(lr, rr, hn::Mul(li, ri)), real);
      // Not fused, so that equal images give exactly zero and the eyes stay still.
      imaginary = hn::MulAdd(w, hn::Sub(hn::Mul(li, rr), hn::Mul(lr, ri)), imaginary);
    }
    hn::Store(left_energy, d, &energies[re]);
    hn::Store(right_energy, d, &energies[im]);
    hn::Store(real, d, &products[re]);
    hn::Store(imaginary, d, &products[im]);
  }
}

}  // namespace panum::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace panum {

HWY_EXPORT(down);
HWY_EXPORT(along);
HWY_EXPORT(pool_products);

void filter_down(const float* top, std::size_t row_length, std::span<const Lanes> taps,
                 std::span<Lanes> out) {
  HWY_DYNAMIC_DISPATCH(down)(top, row_length, taps, out);
}

void filter_along(std::span<const Lanes> columns, std::size_t stride, std::span<const Lanes> taps,
                  std::span<Lanes> out) {
  HWY_DYNAMIC_DISPATCH(along)(columns, stride, taps, out);
}

Moments pool(std::span<const Lanes> left, std::span<const Lanes> right, std::span<const float> weights) {
  Lanes energies{};
  Lanes products{};
  HWY_DYNAMIC_DISPATCH(pool_products)(left, right, weights, energies, products);
  Moments moments;
  for (std::size_t lane = 0; const std::size_t j : {0U, 1U, 2U, 3U, 4U, 7U, 6U, 5U}) {
    moments.energy[left_eye][j] = energies[lane];
    moments.energy[right_eye][j] = energies[orientations + lane];
    moments.product[j] = {products[lane], products[orientations + lane]};
    ++lane;
  }
  return moments;
}

}  // namespace panum
#endif
