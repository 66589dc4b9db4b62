// The mask of continuous flash suppression (Tsuchiya and Koch, 2005).
#include "stimuli/layers/common.hpp"

namespace panum {
namespace {

constexpr double max_patches = 1e6;

// The patches' centres fall this far from the layer's.
glm::dvec2 half_spread_deg(const LayerInput& input, const Placement& placement) {
  const Aperture& aperture = placement.apertures[left_eye];
  return (aperture.half_size_px + aperture.half_edge_px()) / input.viewing.px_per_deg() +
         input.values.number("max_size_deg") / 2;
}

double count_of_patches(const LayerInput& input, const Placement& placement) {
  const Parameters& values = input.values;
  const glm::dvec2 half_deg = half_spread_deg(input, placement);
  const double mean_side_deg = (values.number("min_size_deg") + values.number("max_size_deg")) / 2;
  return std::ceil(values.number("coverage") * 4 * half_deg.x * half_deg.y / square(mean_side_deg));
}

Placement place_mondrian(const LayerInput& input) {
  if (input.values.number("min_size_deg") > input.values.number("max_size_deg")) {
    refuse("min_size_deg must not be above max_size_deg");
  }
  const Placement placement = place_texture(input);
  if (const double count = count_of_patches(input, placement); count > max_patches) {
    refuse("this needs {:.0f} patches and the limit is {:.0f}; raise max_size_deg", count, max_patches);
  }
  return placement;
}

PerEye<Paint> paint_mondrian(const LayerInput& input, const Placement& placement) {
  const Parameters& values = input.values;
  const double px_per_deg = input.viewing.px_per_deg();
  const glm::dvec2 half_spread_px = half_spread_deg(input, placement) * px_per_deg;
  const double least_px = values.number("min_size_deg") * px_per_deg / 2;
  const double most_px = values.number("max_size_deg") * px_per_deg / 2;
  const std::string& palette = values.text("palette");
  const std::size_t gun = palette == "grey" ? 0 : static_cast<std::size_t>(input.channel.value_or(0));
  const PerEye<double> contrasts{eye_contrast(values, left_eye), eye_contrast(values, right_eye)};
  Rng rng = pattern_rng(input);
  PerEye<std::vector<Box>> boxes;
  for (auto left = static_cast<int>(count_of_patches(input, placement)); left > 0; --left) {
    const glm::dvec2 from_centre_px = half_spread_px * glm::dvec2{rng.uniform(-1, 1), rng.uniform(-1, 1)};
    const glm::vec2 half_px{rng.uniform(least_px, most_px), rng.uniform(least_px, most_px)};
    const double drawn = std::array{rng.uniform(-1, 1), rng.uniform(-1, 1), rng.uniform(-1, 1)}[gun];
    const double level = palette == "saturated" ? std::copysign(1.0, drawn) : drawn;
    for (const Eye eye : both_eyes) {
      const glm::vec2 at_px(placement.apertures[eye].centre_px + from_centre_px);
      const auto luminance = static_cast<float>(input.background * (1 + contrasts[eye] * level));
      boxes[eye].push_back({{at_px.x, at_px.y, half_px.x, half_px.y, 1, 0, luminance}});
    }
  }
  return {std::move(boxes[left_eye]), std::move(boxes[right_eye])};
}

// With a direction in colour space, the patches vary along that alone.
bool mondrian_has_own_colours(const Layer& layer) {
  return !layer.is_given_colour() &&
         (layer.live.contains("palette") || layer.values.text("palette") != "grey");
}

}  // namespace

LayerType mondrian_layer() {
  using P = Parameter;
  return {.name = "mondrian",
          .version = 1,
          .summary =
              "Upright rectangles of random size and colour, piled at random. With cones or a DKL direction, "
              "they vary along that alone.",
          .parameters =
              ParameterTable{
                  P::choice(
                      "palette", "saturated", {"saturated", "any", "grey"},
                      "each gun is at one extreme or the other, or anywhere between, or all three are alike")
                      .always_reported(),
                  P::number("min_size_deg", 0.3, 0.01, 90, "the shortest side").always_reported(),
                  P::number("max_size_deg", 1.5, 0.01, 90, "the longest side").always_reported(),
                  P::number("coverage", 8.0, 0.01, 50,
                            "mean number of rectangles over a point; exp(-coverage) stays bare"),
              } +
              texture_parameters(1) + pattern_parameters(),
          .kind = LayerKind::texture,
          .fusion = flat_fusion,
          .place = place_mondrian,
          .paint = paint_mondrian,
          .facts = flat_facts,
          .frames_per_picture = frames_per_pattern,
          .pictures_hz = patterns_hz,
          .has_own_colours = mondrian_has_own_colours,
          .example = [](double deg) { return Values{{"field_deg", deg}, {"refresh_frames", 1.0}}; }};
}

}  // namespace panum
