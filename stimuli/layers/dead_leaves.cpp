// Opaque discs with radius density proportional to r^-3, after Lee, Mumford and Huang (2001).
#include <tbb/parallel_for.h>

#include "stimuli/base/kept.hpp"
#include "stimuli/layers/common.hpp"
#include "stimuli/layers/scatter.hpp"

namespace panum {
namespace {

constexpr double max_leaves = 5e6;

struct Scatter {
  glm::dvec2 size_deg;
  double smallest_inverse_square, spread;  // r0^-2, and r0^-2 - r1^-2
  std::size_t count;
  double per_deg2;
};

// One eye's leaves from front to back, about the aperture's centre, in pixels, with a grey from -1 to 1 in
// place of luminance. Depths and turns run from 0 to 1, and may be left empty if nothing uses them.
struct Pile {
  std::vector<Disc> leaves;
  std::vector<double> depths, turns;
};

// Wide enough for the longest leaf.
double usual_margin_deg(const Parameters& values) {
  return 1.5 * values.number("max_radius_deg") * std::sqrt(values.number("aspect_ratio"));
}

// Whether a change of aperture, or of the margin that the leaves need, must leave each leaf where it is.
bool needs_endless_plane(const Layer& layer) {
  const bool margin_changes = layer.live.contains("aspect_ratio") || layer.live.contains("max_radius_deg");
  return (outlasts_its_aperture(layer) || margin_changes) && !layer.has("count") && !layer.has("margin_deg");
}

bool is_endless(const LayerInput& input) {
  return needs_endless_plane(input.layer) && !input.values.has("margin_deg");
}

Scatter scatter_of(const Parameters& values) {
  const double smallest = values.number("min_radius_deg");
  const double largest = values.number("max_radius_deg");
  if (smallest >= largest) refuse("min_radius_deg must be less than max_radius_deg");
  const double width_deg = values.number("field_deg");
  const double margin_deg =
      values.number_or("margin_deg", usual_margin_deg(values)) + values.number("edge_deg") / 2;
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
  return {size_deg, 1 / square(smallest), spread, static_cast<std::size_t>(count),
          values.number("coverage") / mean_area};
}

std::vector<Disc> scatter_leaves(const Scatter& scatter, double px_per_deg, const Rng& rng) {
  const glm::vec2 size_px(scatter.size_deg * px_per_deg);
  const auto smallest = static_cast<float>(scatter.smallest_inverse_square / square(px_per_deg));
  const auto spread = static_cast<float>(scatter.spread / square(px_per_deg));
  const auto unit = [](std::uint32_t bits) { return static_cast<float>(bits >> 8) * 0x1p-24F; };
  std::vector<Disc> leaves(scatter.count);
  constexpr std::size_t batch = 256;
  const auto scatter_batch = [&](std::size_t first) {
    std::array<Rng::Block, batch> blocks;
    rng.blocks(first, blocks);
    for (std::size_t i = 0; i < std::min(blocks.size(), leaves.size() - first); ++i) {
      const Rng::Block& bits = blocks[i];
      leaves[first + i] = {(unit(bits[0]) - 0.5F) * size_px.x, (unit(bits[1]) - 0.5F) * size_px.y,
                           1 / std::sqrt(smallest - unit(bits[2]) * spread), 2 * unit(bits[3]) - 1};
    }
  };
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, (leaves.size() + batch - 1) / batch, 64),
                    [&](const auto& batches) {
                      for (std::size_t number = batches.begin(); number < batches.end(); ++number) {
                        scatter_batch(number * batch);
                      }
                    });
  return leaves;
}

// Pixels correlate when the top leaf of the two lists together is a shared one. With a share p of the leaves
// shared, that chance is p / (2 - p). Each eye alone still sees ordinary dead leaves.
double share_for(double correlation) { return 2 * std::abs(correlation) / (1 + std::abs(correlation)); }

std::vector<Disc> partner_leaves(const std::vector<Disc>& left, double correlation, const Scatter& scatter,
                                 double px_per_deg, const Rng& rng) {
  const double share = share_for(correlation);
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

PerEye<Pile> piles_within_margin(const LayerInput& input, const Scatter& scatter) {
  const double px_per_deg = input.viewing.px_per_deg();
  const Rng rng = pattern_rng(input);
  Pile left{scatter_leaves(scatter, px_per_deg, rng.fork("left"))};
  if (input.values.number("depth_range_arcmin") != 0) {
    for (std::size_t i = 0; i < scatter.count; ++i) {
      left.depths.push_back((static_cast<double>(i) + 0.5) / static_cast<double>(scatter.count));
    }
  }
  if (input.values.number("aspect_ratio") != 1) {
    Rng turns = rng.fork("turns");
    for (std::size_t i = 0; i < scatter.count; ++i) left.turns.push_back(turns.uniform());
  }
  Pile right{partner_leaves(left.leaves, input.values.number("correlation"), scatter, px_per_deg, rng),
             left.depths, left.turns};
  return {std::move(left), std::move(right)};
}

ScatterRequest endless_request(const Parameters& values, const Scatter& scatter) {
  const double farthest_shift_deg = values.number("depth_range_arcmin") / arcmin_per_deg / 4;
  const glm::dvec2 half_deg = scatter.size_deg / 2.0 + glm::dvec2(farthest_shift_deg, 0);
  return {-half_deg, half_deg, scatter.per_deg2, share_for(values.number("correlation"))};
}

PerEye<Pile> piles_on_endless_plane(const LayerInput& input, const Scatter& scatter) {
  const double px_per_deg = input.viewing.px_per_deg();
  const auto points = scatter_endlessly(endless_request(input.values, scatter), pattern_rng(input));
  const bool has_depth = input.values.number("depth_range_arcmin") != 0;
  const bool is_stretched = input.values.number("aspect_ratio") != 1;
  PerEye<Pile> piles;
  for (const Eye eye : both_eyes) {
    const bool reverses = eye == right_eye && input.values.number("correlation") < 0;
    piles[eye].leaves.reserve(points[eye].size());
    for (const ScatteredPoint& point : points[eye]) {
      const auto [size, lightness, turn] = point.traits;
      const glm::vec2 at_px(point.at_deg * px_per_deg);
      const double radius_px =
          px_per_deg / std::sqrt(scatter.smallest_inverse_square - size * scatter.spread);
      const double grey = (2 * lightness - 1) * (reverses && point.in_both_eyes ? -1 : 1);
      piles[eye].leaves.push_back(
          {at_px.x, at_px.y, static_cast<float>(radius_px), static_cast<float>(grey)});
      if (has_depth) piles[eye].depths.push_back(point.depth);
      if (is_stretched) piles[eye].turns.push_back(turn);
    }
  }
  return piles;
}

PerEye<Pile> piles_for(const LayerInput& input, const Scatter& scatter) {
  const auto pile_up = [&] {
    return is_endless(input) ? piles_on_endless_plane(input, scatter) : piles_within_margin(input, scatter);
  };
  if (!is_pattern_reused(input.layer)) return pile_up();
  Values shaping = input.values.given();
  for (const char* key : {"x_deg", "y_deg", "disparity_arcmin", "vertical_disparity_arcmin", "contrast",
                          "contrast_ratio", "opacity"}) {
    shaping.erase(key);
  }
  static Kept<std::tuple<Seed, double, bool, Values>, std::shared_ptr<const PerEye<Pile>>> kept(2'000'000);
  return *kept.get({pattern_rng(input).seed(), input.viewing.px_per_deg(), is_endless(input), shaping},
                   scatter.count + 100, [&] { return std::make_shared<const PerEye<Pile>>(pile_up()); });
}

// Each keeps its area.
std::vector<Ellipse> stretched(const Pile& pile, double aspect_ratio) {
  const auto stretch = static_cast<float>(std::sqrt(aspect_ratio));
  std::vector<Ellipse> ellipses;
  ellipses.reserve(pile.leaves.size());
  for (std::size_t i = 0; i < pile.leaves.size(); ++i) {
    const Disc& disc = pile.leaves[i];
    const double turn = pi * pile.turns[i];
    ellipses.push_back(
        {{disc.x, disc.y, disc.radius * stretch, disc.radius / stretch, static_cast<float>(std::cos(turn)),
          static_cast<float>(std::sin(turn)), disc.luminance}});
  }
  return ellipses;
}

Placement place_dead_leaves(const LayerInput& input) {
  const Scatter scatter = scatter_of(input.values);
  if (is_endless(input) && endless_request(input.values, scatter).cost() > 2 * max_leaves) {
    refuse("the leaves are too small for a pattern with no end; raise min_radius_deg, or give margin_deg");
  }
  return place_texture(input);
}

PerEye<Paint> paint_dead_leaves(const LayerInput& input, const Placement& placement) {
  const Parameters& values = input.values;
  const Scatter scatter = scatter_of(values);
  PerEye<Pile> piles = piles_for(input, scatter);

  const double depth_px = values.number("depth_range_arcmin") / arcmin_per_deg * input.viewing.px_per_deg();
  const auto background = static_cast<float>(input.background);
  for (const Eye eye : both_eyes) {
    std::vector<Disc>& leaves = piles[eye].leaves;
    const glm::vec2 centre(placement.apertures[eye].centre_px);
    const auto amplitude = static_cast<float>(input.background * eye_contrast(values, eye));
    for (Disc& leaf : leaves) {
      leaf = {centre.x + leaf.x, centre.y + leaf.y, leaf.radius, background + amplitude * leaf.luminance};
    }
    if (depth_px == 0) continue;
    // The first leaves hide the later ones, so they are also the nearest.
    for (std::size_t i = 0; i < leaves.size(); ++i) {
      leaves[i].x += static_cast<float>(eye_share(eye) * depth_px * (0.5 - piles[eye].depths[i]));
    }
  }
  const double aspect_ratio = values.number("aspect_ratio");
  if (aspect_ratio == 1) return {std::move(piles[left_eye].leaves), std::move(piles[right_eye].leaves)};
  return {stretched(piles[left_eye], aspect_ratio), stretched(piles[right_eye], aspect_ratio)};
}

Values margin_of_version_1(const LayerInput& input) {
  return {{"margin_deg", usual_margin_deg(input.values)}};
}

}  // namespace

LayerType dead_leaves_layer() {
  using P = Parameter;
  return {.name = "dead_leaves",
          .version = 2,
          .summary = "Opaque grey discs of every size, piled at random.",
          .parameters =
              ParameterTable{
                  P::number("correlation", 1.0, -1, 1, "between the two eyes' pixels"),
                  P::number("min_radius_deg", 0.05, 0.001, 45, "the smallest leaf"),
                  P::number("max_radius_deg", 1.0, 0.001, 45, "the largest leaf"),
                  P::number("coverage", 8.0, 0.01, 50,
                            "mean number of leaves over a point; exp(-coverage) stays bare"),
                  P::whole("count", P::unset, 1, max_leaves, "the number of leaves, in place of coverage"),
                  P::number(
                      "margin_deg", P::unset, 0, 90,
                      "leaves fall only this far beyond the aperture; by default there is no visible limit"),
                  P::number("aspect_ratio", 1.0, 1, 20,
                            "above 1 the leaves are ellipses of the same area, turned at random"),
                  P::number("depth_range_arcmin", 0.0, 0, 600,
                            "spread of disparity from the front leaf to the back one"),
              } +
              texture_parameters(0.8) + pattern_parameters(),
          .kind = LayerKind::texture,
          .fusion = flat_fusion,
          .place = place_dead_leaves,
          .paint = paint_dead_leaves,
          .facts = flat_facts,
          .frames_per_picture = frames_per_pattern,
          .pictures_hz = patterns_hz,
          .revision = Revision{.affects = [](const Layer& layer,
                                             const Assets&) { return needs_endless_plane(layer); },
                               .earlier_settings = margin_of_version_1},
          .example = [](double deg) {
            return Values{{"field_deg", deg}, {"correlation", 0.5}, {"refresh_frames", 1.0}};
          }};
}

}  // namespace panum
