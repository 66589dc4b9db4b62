// Dots at places in the room, projected from each eye.
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "stimuli/layers/common.hpp"

namespace panum {
namespace {

// In head coordinates.
std::vector<glm::dvec3> positions_mm(const LayerInput& input) {
  std::vector<Rng::Block> bits(static_cast<std::size_t>(input.values.whole("count")));
  pattern_rng(input).blocks(0, bits);
  std::vector<std::array<double, 3>> elements;
  elements.reserve(bits.size());
  for (const Rng::Block& own : bits) {
    elements.push_back({Rng::unit(own[0]), Rng::unit(own[1]), Rng::unit(own[2])});
  }
  const std::vector<double> x_cm = input.layer.for_elements("x_cm", input, elements);
  const std::vector<double> y_cm = input.layer.for_elements("y_cm", input, elements);
  const std::vector<double> z_cm = input.layer.for_elements("z_cm", input, elements);
  std::vector<glm::dvec3> positions;
  positions.reserve(bits.size());
  for (std::size_t i = 0; i < bits.size(); ++i) {
    positions.push_back(10.0 * glm::dvec3(x_cm[i], y_cm[i], z_cm[i]));
  }
  return positions;
}

double radius_px(const LayerInput& input) {
  return input.values.number("dot_arcmin") / arcmin_per_deg / 2 * input.viewing.px_per_deg();
}

Placement place_dots(const LayerInput& input) {
  const Viewing& viewing = input.viewing;
  const std::vector<glm::dvec3> positions = positions_mm(input);
  Placement placement;
  colour_shape(input.values, placement);
  for (const Eye eye : both_eyes) {
    glm::dvec2 low_px = viewing.project(eye, positions[0]);
    glm::dvec2 high_px = low_px;
    for (const glm::dvec3& position : positions) {
      const glm::dvec2 at_px = viewing.project(eye, position);
      low_px = glm::min(low_px, at_px);
      high_px = glm::max(high_px, at_px);
    }
    placement.apertures[eye] = {(low_px + high_px) / 2.0, (high_px - low_px) / 2.0 + radius_px(input) + 2.0};
  }
  const auto [nearest, farthest] =
      std::ranges::minmax(positions, {}, [](const glm::dvec3& at) { return glm::dot(at, at); });
  placement.demand_deg = greater_demand_deg(viewing, {glm::length(nearest), glm::length(farthest)});
  return placement;
}

// All are of one colour, so their order does not matter.
PerEye<Paint> paint_dots(const LayerInput& input, const Placement& /*placement*/) {
  const auto radius = static_cast<float>(radius_px(input));
  const auto luminance = static_cast<float>(input.values.number("luminance"));
  PerEye<std::vector<Disc>> discs;
  for (const glm::dvec3& position : positions_mm(input)) {
    for (const Eye eye : both_eyes) {
      const glm::vec2 at_px(input.viewing.project(eye, position));
      discs[eye].push_back({at_px.x, at_px.y, radius, luminance});
    }
  }
  return {std::move(discs[left_eye]), std::move(discs[right_eye])};
}

}  // namespace

LayerType dots_layer() {
  using P = Parameter;
  return {.name = "dots",
          .version = 1,
          .summary =
              "Dots at places in the room, projected exactly from each eye. The expression for a place may "
              "use each "
              "dot's own `u`, `v` and `w`, which are uniform from 0 to 1.",
          .parameters =
              ParameterTable{
                  P::whole("count", 500.0, 1, 2e5, "how many").always_reported(),
                  P::number("dot_arcmin", 4.0, 0.1, 600, "diameter on the screen, whatever the distance")
                      .always_reported(),
                  P::number("x_cm", 0.0, -1e6, 1e6, "rightwards, from between the eyes").per_element(),
                  P::number("y_cm", 0.0, -1e6, 1e6, "upwards").per_element(),
                  P::number("z_cm", P::required, 1, 1e6, "ahead").per_element(),
              } +
              shape_parameters() + pattern_parameters() + eye_parameters(),
          .kind = LayerKind::texture,
          .fusion = convergence_fusion,
          .place = place_dots,
          .paint = paint_dots,
          .frames_per_picture = frames_per_pattern,
          .pictures_hz = patterns_hz,
          .is_slow_to_place = true,
          .example = [](double deg) {
            return Values{{"x_cm", fmt::format("= {} * (u - 0.5)", 0.8 * deg)},
                          {"y_cm", fmt::format("= {} * (v - 0.5)", 0.8 * deg)},
                          {"z_cm", "= 55 - 3 * sqrt(v - v^2)"},
                          {"count", std::round(20 * deg * deg)}};
          }};
}

}  // namespace panum
