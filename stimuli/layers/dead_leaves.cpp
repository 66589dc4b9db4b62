// Opaque discs with radius density proportional to r^-3, after Lee, Mumford and Huang (2001).
#include "stimuli/layers/common.hpp"
#include "stimuli/layers/layers.hpp"

namespace panum {
namespace {

constexpr double max_leaves = 5e6;

struct Scatter {
  glm::dvec2 size_deg;
  double smallest_inverse_square, spread;  // r0^-2, and r0^-2 - r1^-2
  std::size_t count;
};

Scatter scatter_of(const Parameters& values) {
  const double smallest = values.number("min_radius_deg");
  const double largest = values.number("max_radius_deg");
  if (smallest >= largest) refuse("min_radius_deg must be less than max_radius_deg");
  const double width_deg = values.number("field_deg");
  const double margin_deg =
      values.number_or("margin_deg", 1.5 * largest * std::sqrt(values.number("aspect_ratio"))) +
      values.number("edge_deg") / 2;
  const glm::dvec2 size_deg =
      glm::dvec2(width_deg, values.number_or("field_height_deg", width_deg)) + 2 * margin_deg;
  const double spread = 1 / square(smallest) - 1 / square(largest);
  const double mean_area = 2 * pi * std::log(largest / smallest) / spread;
  const double count =
      values.number_or("count", std::ceil(values.number("coverage") * size_deg.x * size_deg.y / mean_area));
  if (count > max_leaves) {
    refuse("this needs {:.0f} leaves and the limit is {:.0f}; raise min_radius_deg or shrink field_deg",
           count, max_leaves);
  }
  return {size_deg, 1 / square(smallest), spread, static_cast<std::size_t>(count)};
}

Placement place(const LayerInput& input) {
  scatter_of(input.values);
  return place_texture(input);
}

// About the aperture's centre, in pixels, with a grey from -1 to 1 in place of luminance.
std::vector<Disc> scatter_leaves(const Scatter& scatter, double px_per_deg, const Rng& rng) {
  const glm::vec2 size_px(scatter.size_deg * px_per_deg);
  const auto smallest = static_cast<float>(scatter.smallest_inverse_square / square(px_per_deg));
  const auto spread = static_cast<float>(scatter.spread / square(px_per_deg));
  const auto unit = [](std::uint32_t bits) { return static_cast<float>(bits >> 8) * 0x1p-24F; };
  std::vector<Disc> leaves(scatter.count);
  std::array<Rng::Block, 256> blocks{};
  for (std::size_t first = 0; first < leaves.size(); first += blocks.size()) {
    rng.blocks(first, blocks);
    for (std::size_t i = 0; i < std::min(blocks.size(), leaves.size() - first); ++i) {
      const Rng::Block& bits = blocks[i];
      leaves[first + i] = {(unit(bits[0]) - 0.5F) * size_px.x, (unit(bits[1]) - 0.5F) * size_px.y,
                           1 / std::sqrt(smallest - unit(bits[2]) * spread), 2 * unit(bits[3]) - 1};
    }
  }
  return leaves;
}

// Pixels correlate when the top leaf of the two lists together is a shared one. With a share p of the leaves
// shared, that chance is p / (2 - p). Each eye alone still sees ordinary dead leaves.
std::vector<Disc> partner_leaves(const std::vector<Disc>& left, double correlation, const Scatter& scatter,
                                 double px_per_deg, const Rng& rng) {
  const double share = 2 * std::abs(correlation) / (1 + std::abs(correlation));
  std::vector<Disc> right = share < 1 ? scatter_leaves(scatter, px_per_deg, rng.fork("right")) : left;
  Rng sharing = rng.fork("shared");
  for (std::size_t i = 0; i < left.size() && correlation != 1; ++i) {
    if (share == 1 || sharing.chance(share)) {
      right[i] = left[i];
      if (correlation < 0) right[i].luminance = -left[i].luminance;
    }
  }
  return right;
}

// Each keeps its area, and leaf i turns the same way in both eyes.
std::vector<Ellipse> stretched(const std::vector<Disc>& discs, double aspect_ratio, const Rng& rng) {
  const auto stretch = static_cast<float>(std::sqrt(aspect_ratio));
  Rng turns = rng.fork("turns");
  std::vector<Ellipse> ellipses;
  ellipses.reserve(discs.size());
  for (const Disc& disc : discs) {
    const double turn = pi * turns.uniform();
    ellipses.push_back(
        {{disc.x, disc.y, disc.radius * stretch, disc.radius / stretch, static_cast<float>(std::cos(turn)),
          static_cast<float>(std::sin(turn)), disc.luminance}});
  }
  return ellipses;
}

PerEye<Paint> paint(const LayerInput& input, const Placement& placement) {
  const Parameters& values = input.values;
  const Scatter scatter = scatter_of(values);
  const double px_per_deg = input.viewing.px_per_deg();
  const Rng rng = pattern_rng(input);
  PerEye<std::vector<Disc>> leaves;
  leaves[left_eye] = scatter_leaves(scatter, px_per_deg, rng.fork("left"));
  leaves[right_eye] =
      partner_leaves(leaves[left_eye], values.number("correlation"), scatter, px_per_deg, rng);

  const double depth_px = values.number("depth_range_arcmin") / arcmin_per_deg * px_per_deg;
  const auto background = static_cast<float>(input.background);
  for (const Eye eye : both_eyes) {
    const glm::vec2 centre(placement.apertures[eye].centre_px);
    const auto amplitude = static_cast<float>(input.background * eye_contrast(values, eye));
    for (Disc& leaf : leaves[eye]) {
      leaf = {centre.x + leaf.x, centre.y + leaf.y, leaf.radius, background + amplitude * leaf.luminance};
    }
    if (depth_px == 0) continue;
    // The first leaves hide the later ones, so they are also the nearest.
    for (std::size_t i = 0; i < scatter.count; ++i) {
      const double nearness = 0.5 - (static_cast<double>(i) + 0.5) / static_cast<double>(scatter.count);
      leaves[eye][i].x += static_cast<float>(eye_share(eye) * depth_px * nearness);
    }
  }
  const double aspect_ratio = values.number("aspect_ratio");
  if (aspect_ratio == 1) return {std::move(leaves[left_eye]), std::move(leaves[right_eye])};
  return {stretched(leaves[left_eye], aspect_ratio, rng), stretched(leaves[right_eye], aspect_ratio, rng)};
}

}  // namespace

LayerType dead_leaves_layer() {
  using P = Parameter;
  return {"dead_leaves",
          1,
          "Opaque grey discs of every size, piled at random.",
          ParameterTable{
              P::number("correlation", 1.0, -1, 1, "between the two eyes' pixels"),
              P::number("min_radius_deg", 0.05, 0.001, 45, "the smallest leaf"),
              P::number("max_radius_deg", 1.0, 0.001, 45, "the largest leaf"),
              P::number("coverage", 8.0, 0.01, 50,
                        "mean number of leaves over a point; exp(-coverage) stays bare"),
              P::whole("count", P::unset, 1, max_leaves, "the number of leaves, in place of coverage"),
              P::number("margin_deg", P::unset, 0, 90,
                        "leaves fall this far beyond the aperture; by default 1.5 largest radii"),
              P::number("aspect_ratio", 1.0, 1, 20,
                        "above 1 the leaves are ellipses of the same area, turned at random"),
              P::number("depth_range_arcmin", 0.0, 0, 600,
                        "spread of disparity from the front leaf to the back one"),
          } + texture_parameters(0.8) +
              pattern_parameters(),
          flat_fusion,
          place,
          paint};
}

}  // namespace panum
