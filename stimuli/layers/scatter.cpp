#include "stimuli/layers/scatter.hpp"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/vector_relational.hpp>
#include <iterator>
#include <memory>
#include <numeric>

#include "stimuli/base/kept.hpp"

namespace panum {
namespace {

// Each square degree has a stream of its own, in which points arrive at exponential intervals of density.
void add_square(glm::ivec2 corner_deg, const ScatterRequest& request, const Rng& plane,
                std::vector<ScatteredPoint>& points) {
  const auto bits = [](int coordinate) { return std::uint64_t{static_cast<std::uint32_t>(coordinate)}; };
  const Rng stream = plane.fork("square", bits(corner_deg.x) << 32 | bits(corner_deg.y));
  double per_deg2 = 0;
  std::array<Rng::Block, 2> random{};
  for (std::uint64_t block = 0;; block += random.size()) {
    stream.blocks(block, random);
    const auto [interval, x, y, sharing] = random[0];
    per_deg2 -= std::log(Rng::unit(interval));
    if (per_deg2 > request.per_deg2) return;
    const glm::dvec2 at_deg = glm::dvec2(corner_deg) + glm::dvec2(Rng::unit(x), Rng::unit(y));
    if (glm::clamp(at_deg, request.low_deg, request.high_deg) != at_deg) continue;
    points.push_back({.at_deg = at_deg,
                      .depth = per_deg2 / request.per_deg2,
                      .traits = {Rng::unit(random[1][0]), Rng::unit(random[1][1]), Rng::unit(random[1][2])},
                      .in_both_eyes = Rng::unit(sharing) < request.shared});
  }
}

// Depths are uniform, so dealing the points into thin slices leaves little to sort.
std::vector<ScatteredPoint> by_depth(const std::vector<ScatteredPoint>& points) {
  const std::size_t slices = points.size() + 1;
  const auto slice_of = [&](const ScatteredPoint& point) {
    return static_cast<std::size_t>(point.depth * static_cast<double>(slices - 1));
  };
  std::vector<std::uint32_t> next_place(slices + 1);
  for (const ScatteredPoint& point : points) ++next_place[slice_of(point) + 1];
  std::partial_sum(next_place.begin(), next_place.end(), next_place.begin());
  std::vector<ScatteredPoint> sorted(points.size());
  for (const ScatteredPoint& point : points) sorted[next_place[slice_of(point)]++] = point;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    for (std::size_t j = i; j > 0 && sorted[j].depth < sorted[j - 1].depth; --j) {
      std::swap(sorted[j], sorted[j - 1]);
    }
  }
  return sorted;
}

std::vector<ScatteredPoint> scatter_afresh(const ScatterRequest& request, const Rng& plane) {
  std::vector<ScatteredPoint> points;
  if (glm::any(glm::greaterThanEqual(request.low_deg, request.high_deg))) return points;
  const glm::dvec2 size_deg = request.high_deg - request.low_deg;
  points.reserve(static_cast<std::size_t>(1.05 * request.per_deg2 * size_deg.x * size_deg.y));
  for (auto y = static_cast<int>(std::floor(request.low_deg.y)); y < request.high_deg.y; ++y) {
    for (auto x = static_cast<int>(std::floor(request.low_deg.x)); x < request.high_deg.x; ++x) {
      add_square({x, y}, request, plane, points);
    }
  }
  return by_depth(points);
}

std::vector<ScatteredPoint> scatter_plane(const ScatterRequest& request, const Rng& plane) {
  const bool has_area = glm::all(glm::lessThan(request.low_deg, request.high_deg));
  if (!request.is_reused || !has_area) return scatter_afresh(request, plane);
  using Points = std::vector<ScatteredPoint>;
  static Kept<std::pair<Seed, std::array<double, 6>>, std::shared_ptr<const Points>> kept(2'000'000);
  const ScatterRequest whole{glm::floor(request.low_deg), glm::ceil(request.high_deg), request.per_deg2,
                             request.shared};
  const auto all = kept.get(
      {plane.seed(),
       {whole.low_deg.x, whole.low_deg.y, whole.high_deg.x, whole.high_deg.y, whole.per_deg2, whole.shared}},
      static_cast<std::size_t>(whole.cost()) + 100,
      [&] { return std::make_shared<const Points>(scatter_afresh(whole, plane)); });
  Points points;
  points.reserve(all->size());
  std::ranges::copy_if(*all, std::back_inserter(points), [&](const ScatteredPoint& point) {
    return glm::clamp(point.at_deg, request.low_deg, request.high_deg) == point.at_deg;
  });
  return points;
}

}  // namespace

double ScatterRequest::cost() const {
  const glm::dvec2 squares = glm::ceil(high_deg) - glm::floor(low_deg);
  return per_deg2 * squares.x * squares.y;
}

PerEye<std::vector<ScatteredPoint>> scatter_endlessly(const ScatterRequest& request, const Rng& rng) {
  std::vector<ScatteredPoint> left = scatter_plane(request, rng.fork("left"));
  if (request.shared == 1) return {std::vector(left), std::move(left)};
  // The right eye takes the left's shared points, and as many of another plane's as the left keeps to itself.
  std::vector<ScatteredPoint> shared;
  shared.reserve(left.size());
  std::ranges::copy_if(left, std::back_inserter(shared), &ScatteredPoint::in_both_eyes);
  std::vector<ScatteredPoint> own = scatter_plane(request, rng.fork("right"));
  std::erase_if(own, [](const ScatteredPoint& point) { return point.in_both_eyes; });
  std::vector<ScatteredPoint> right;
  right.reserve(shared.size() + own.size());
  std::ranges::merge(shared, own, std::back_inserter(right), {}, &ScatteredPoint::depth,
                     &ScatteredPoint::depth);
  return {std::move(left), std::move(right)};
}

}  // namespace panum
