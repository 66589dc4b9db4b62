// Marks made of straight lines.
#include <glm/common.hpp>

#include "stimuli/layers/common.hpp"

namespace panum {
namespace {

Box upright_box(const LayerInput& input, const Aperture& aperture, glm::dvec2 offset_deg,
                glm::dvec2 size_deg) {
  const Viewing& viewing = input.viewing;
  const glm::vec2 centre(aperture.centre_px + viewing.px_from_deg(offset_deg) - viewing.centre_px());
  const glm::vec2 half(size_deg * viewing.px_per_deg() / 2.0);
  return {{centre.x, centre.y, half.x, half.y, 1, 0, static_cast<float>(input.values.number("luminance"))}};
}

double in_deg(const LayerInput& input, std::string_view name_arcmin) {
  return input.values.number(name_arcmin) / arcmin_per_deg;
}

Placement place_cross(const LayerInput& input) {
  return place_flat_shapes(
      input, glm::dvec2(std::max(input.values.number("size_deg"), in_deg(input, "width_arcmin"))));
}

PerEye<Paint> paint_cross(const LayerInput& input, const Placement& placement) {
  const double size_deg = input.values.number("size_deg");
  const double width_deg = in_deg(input, "width_arcmin");
  const auto cross = [&](Eye eye) {
    return std::vector{upright_box(input, placement.apertures[eye], {}, {size_deg, width_deg}),
                       upright_box(input, placement.apertures[eye], {}, {width_deg, size_deg})};
  };
  return {cross(left_eye), cross(right_eye)};
}

Placement place_nonius(const LayerInput& input) {
  return place_flat_shapes(input, {std::abs(in_deg(input, "offset_arcmin")) + in_deg(input, "width_arcmin"),
                                   2 * in_deg(input, "length_arcmin") + in_deg(input, "gap_arcmin")});
}

PerEye<Paint> paint_nonius(const LayerInput& input, const Placement& placement) {
  const glm::dvec2 size_deg(in_deg(input, "width_arcmin"), in_deg(input, "length_arcmin"));
  const glm::dvec2 apart_deg(in_deg(input, "offset_arcmin"), size_deg.y + in_deg(input, "gap_arcmin"));
  const auto line = [&](Eye eye) {
    return std::vector{upright_box(input, placement.apertures[eye], apart_deg * eye_share(eye), size_deg)};
  };
  return {line(left_eye), line(right_eye)};
}

LayerFacts nonius_facts(const Parameters& values) {
  return {.nonius_offset_arcmin = values.number("offset_arcmin") + values.number("disparity_arcmin")};
}

// 0 is upright, and angles run clockwise.
glm::dvec2 bar_axis(const LayerInput& input) {
  const double angle = radians(input.values.number("orientation_deg"));
  return {std::sin(angle), -std::cos(angle)};
}

Placement place_bar(const LayerInput& input) {
  const glm::dvec2 axis = glm::abs(bar_axis(input));
  return place_flat_shapes(input, axis * input.values.number("length_deg") +
                                      glm::dvec2(axis.y, axis.x) * in_deg(input, "width_arcmin"));
}

PerEye<Paint> paint_bar(const LayerInput& input, const Placement& placement) {
  const auto bar = [&](Eye eye) {
    Box box = upright_box(input, placement.apertures[eye], {},
                          {input.values.number("length_deg"), in_deg(input, "width_arcmin")});
    box.cos = static_cast<float>(bar_axis(input).x);
    box.sin = static_cast<float>(bar_axis(input).y);
    return std::vector{box};
  };
  return {bar(left_eye), bar(right_eye)};
}

Placement place_frame(const LayerInput& input) {
  return place_flat_shapes(input,
                           glm::dvec2(input.values.number("size_deg") + in_deg(input, "width_arcmin")));
}

PerEye<Paint> paint_frame(const LayerInput& input, const Placement& placement) {
  const double size_deg = input.values.number("size_deg");
  const double width_deg = in_deg(input, "width_arcmin");
  const auto frame = [&](Eye eye) {
    std::vector<Box> sides;
    for (const double at_deg : {-size_deg / 2, size_deg / 2}) {
      sides.push_back(
          upright_box(input, placement.apertures[eye], {0, at_deg}, {size_deg + width_deg, width_deg}));
      sides.push_back(
          upright_box(input, placement.apertures[eye], {at_deg, 0}, {width_deg, size_deg + width_deg}));
    }
    return sides;
  };
  return {frame(left_eye), frame(right_eye)};
}

Parameter width_parameter() {
  return Parameter::number("width_arcmin", 3.0, 0.01, 10800, "thickness of each line");
}

}  // namespace

LayerType bar_layer() {
  using P = Parameter;
  return {.name = "bar",
          .version = 1,
          .summary = "A rectangle at any angle.",
          .parameters =
              ParameterTable{P::number("length_deg", 1.0, 0.001, 180, "along its axis"), width_parameter(),
                             P::number("orientation_deg", 0.0, -1e9, 1e9, "clockwise from upright")} +
              shape_parameters() + flat_parameters(),
          .fusion = flat_fusion,
          .place = place_bar,
          .paint = paint_bar,
          .facts = flat_facts,
          .example = [](double deg) {
            return Values{{"length_deg", deg}, {"width_arcmin", 10 * deg}, {"orientation_deg", 30.0}};
          }};
}

LayerType frame_layer() {
  using P = Parameter;
  return {.name = "frame",
          .version = 1,
          .summary = "A square outline that holds the eyes in fusion.",
          .parameters =
              ParameterTable{P::number("size_deg", 8.0, 0.01, 180, "between the middles of opposite sides"),
                             width_parameter()} +
              shape_parameters() + flat_parameters(),
          .kind = LayerKind::fixation_mark,
          .fusion = flat_fusion,
          .place = place_frame,
          .paint = paint_frame,
          .facts = flat_facts,
          .example = [](double deg) { return Values{{"size_deg", deg}}; }};
}

LayerType cross_layer() {
  using P = Parameter;
  return {.name = "cross",
          .version = 1,
          .summary = "A fixation cross.",
          .parameters =
              ParameterTable{P::number("size_deg", 0.4, 0.01, 90, "length of each line"), width_parameter()} +
              shape_parameters() + flat_parameters(),
          .kind = LayerKind::fixation_mark,
          .fusion = flat_fusion,
          .place = place_cross,
          .paint = paint_cross,
          .facts = flat_facts,
          .example = [](double deg) { return Values{{"size_deg", deg}}; }};
}

LayerType nonius_layer() {
  using P = Parameter;
  return {
      .name = "nonius",
      .version = 1,
      .summary =
          "An upper line for the left eye and a lower one for the right. They look aligned when the offset "
          "equals vergence.",
      .parameters =
          ParameterTable{
              P::number("offset_arcmin", 0.0, -1800, 1800,
                        "how far the upper line is to the right of the lower"),
              P::number("length_arcmin", 30.0, 0.1, 1800, "length of each line"),
              P::number("gap_arcmin", 10.0, 0, 1800, "vertical gap between them"),
              width_parameter(),
          } +
          shape_parameters() + flat_parameters(),
      .fusion = flat_fusion,
      .place = place_nonius,
      .paint = paint_nonius,
      .facts = nonius_facts,
      .example = [](double deg) { return Values{{"length_arcmin", 25 * deg}}; }};
}

}  // namespace panum
