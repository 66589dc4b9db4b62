// Layers that stand at a distance, for observers that sense more than the screen.
#include <glm/geometric.hpp>

#include "stimuli/layers/common.hpp"

namespace panum {
namespace {

ParameterTable direction_parameters() {
  using P = Parameter;
  return ParameterTable{P::number("azimuth_deg", 0.0, -180, 180, "rightwards, from between the eyes"),
                        P::number("elevation_deg", 0.0, -90, 90, "upwards")} +
         eye_parameters();
}

Direction direction_of(const Parameters& values) {
  return {values.number("azimuth_deg"), values.number("elevation_deg")};
}

glm::dvec3 disc_position_mm(const Parameters& values) {
  return direction_of(values).unit() * (10 * values.number("distance_cm"));
}

LayerFacts disc_facts(const Parameters& values) {
  return {.position_mm = disc_position_mm(values), .is_fixated = values.flag("fixate")};
}

Placement place_disc(const LayerInput& input) {
  const Viewing& viewing = input.viewing;
  const glm::dvec3 position_mm = disc_position_mm(input.values);
  Placement placement;
  colour_shape(input.values, placement);
  placement.demand_deg = greater_demand_deg(viewing, {glm::length(position_mm), glm::length(position_mm)});
  for (const Eye eye : both_eyes) {
    placement.apertures[eye] = {viewing.project(eye, position_mm),
                                glm::dvec2(input.values.number("diameter_deg") / 2 * viewing.px_per_deg()),
                                true, input.values.number("edge_deg") * viewing.px_per_deg()};
  }
  return placement;
}

PerEye<Paint> paint_disc(const LayerInput& input, const Placement& /*placement*/) {
  const Uniform uniform{static_cast<float>(input.values.number("luminance"))};
  return {uniform, uniform};
}

// In head coordinates and interocular units, without the display gain that people get.
Sphere sphere_iu(const Parameters& values, double eye_separation_mm, Eye eye) {
  if (values.has("distance_iu") == values.has("distance_cm")) {
    refuse("a sphere needs one of distance_iu and distance_cm");
  }
  if (int{values.has("diameter_deg")} + int{values.has("diameter_iu")} + int{values.has("diameter_cm")} !=
      1) {
    refuse("a sphere needs one of diameter_deg, diameter_iu and diameter_cm");
  }
  const auto length_iu = [&](const std::string& name) {
    return values.has(name + "_iu") ? values.number(name + "_iu")
                                    : values.number(name + "_cm") * 10 / eye_separation_mm;
  };
  Direction direction = direction_of(values);
  direction.elevation_deg += eye_share(eye) * values.number("vertical_disparity_deg");
  const double distance_iu = length_iu("distance");
  if (values.has("diameter_deg")) {
    return Sphere::subtending(direction, distance_iu, values.number("diameter_deg"));
  }
  return {direction.unit() * distance_iu, length_iu("diameter") / 2};
}

LayerFacts sphere_facts(const Parameters& values) {
  LayerFacts facts;
  facts.target = {.label = values.has("label") ? values.text("label") : "",
                  .direction = direction_of(values)};
  if (const double gain = values.number("display_gain"); gain != 1) {
    facts.caveat = fmt::format(
        "The display gain was {}: on the screen, disparity was that proportion of what a model's "
        "wide-field retinas get, which weakens it against size.",
        gain);
  }
  return facts;
}

// A display gain shrinks depth about a reference vergence, and keeps direction and angular size.
Sphere displayed_sphere_iu(const LayerInput& input, Eye eye) {
  const Parameters& values = input.values;
  const Sphere sphere = sphere_iu(values, input.viewing.ipd_mm, eye);
  if (!values.has("reference_vergence_deg")) {
    if (values.number("display_gain") != 1) refuse("display_gain needs reference_vergence_deg");
    return sphere;
  }
  const double distance_iu = glm::length(sphere.centre);
  const double from_reference_deg =
      degrees(2 * half_vergence_rad(1, distance_iu)) - values.number("reference_vergence_deg");
  const double shown_deg =
      input.viewing.centre_vergence_deg() + values.number("display_gain") * from_reference_deg;
  if (shown_deg <= 0) refuse("the sphere would be shown beyond infinity; lower display_gain");
  const double scale = 0.5 / std::tan(radians(shown_deg / 2)) / distance_iu;
  return {sphere.centre * scale, sphere.radius * scale};
}

// The cone from the eye round the sphere cuts the screen in an ellipse.
Ellipse outline(const LayerInput& input, Eye eye) {
  const Viewing& viewing = input.viewing;
  const Sphere sphere = displayed_sphere_iu(input, eye);
  const glm::dvec3 axis = viewing.eye_from_head(eye, sphere.centre * viewing.ipd_mm);
  const double sine = sphere.radius * viewing.ipd_mm / glm::length(axis);
  const double sideways = std::hypot(axis.x, axis.y);
  const double eccentricity = std::atan2(sideways, axis.z);
  if (sine >= 1 || eccentricity + std::asin(sine) > radians(89)) {
    refuse("the sphere is not in front of the screen's plane");
  }
  const glm::dvec2 outwards = sideways > 0 ? glm::dvec2(axis) / sideways : glm::dvec2(1, 0);
  const double inner_mm = viewing.distance_mm * std::tan(eccentricity - std::asin(sine));
  const double outer_mm = viewing.distance_mm * std::tan(eccentricity + std::asin(sine));
  const double half_width_mm =
      viewing.distance_mm * sine / std::sqrt(square(std::cos(eccentricity)) - square(sine));
  const glm::vec2 centre(viewing.px_from_plane(eye, outwards * (inner_mm + outer_mm) / 2.0));
  return {{centre.x, centre.y, static_cast<float>((outer_mm - inner_mm) / 2 / viewing.pitch_mm.x),
           static_cast<float>(half_width_mm / viewing.pitch_mm.x), static_cast<float>(outwards.x),
           static_cast<float>(-outwards.y), static_cast<float>(input.values.number("luminance"))}};
}

Placement place_sphere(const LayerInput& input) {
  Placement placement;
  colour_shape(input.values, placement);
  for (const Eye eye : both_eyes) {
    const Ellipse e = outline(input, eye);
    placement.apertures[eye].centre_px = {e.x, e.y};
    placement.apertures[eye].half_size_px = {std::hypot(e.half_length * e.cos, e.half_width * e.sin) + 2,
                                             std::hypot(e.half_length * e.sin, e.half_width * e.cos) + 2};
    const glm::dvec3 centre_mm = displayed_sphere_iu(input, eye).centre * input.viewing.ipd_mm;
    placement.demand_deg +=
        2 * eye_share(eye) * input.viewing.project(eye, centre_mm).x / input.viewing.px_per_deg();
  }
  return placement;
}

PerEye<Paint> paint_sphere(const LayerInput& input, const Placement& /*placement*/) {
  return {std::vector{outline(input, left_eye)}, std::vector{outline(input, right_eye)}};
}

}  // namespace

LayerType disc_layer() {
  using P = Parameter;
  return {.name = "disc",
          .version = 1,
          .summary = "A disc at a convergence distance, the same size in both eyes.",
          .parameters =
              ParameterTable{
                  P::number("distance_cm", P::required, 1, 1e6, "from between the eyes"),
                  P::number("diameter_deg", 0.3, 0.01, 90, "whatever the distance"),
                  P::number("edge_deg", 0.0, 0, 90, "width of the fade, centred on the edge"),
                  P::flag("fixate", false, "the target whose vergence angle a distance observer senses"),
              } +
              shape_parameters() + direction_parameters(),
          .fusion = convergence_fusion,
          .place = place_disc,
          .paint = paint_disc,
          .facts = disc_facts,
          .example = [](double deg) { return Values{{"distance_cm", 50.0}, {"diameter_deg", deg}}; }};
}

LayerType sphere_layer() {
  using P = Parameter;
  // Shown too briefly for the eyes to move, so they must lie within the range of single vision.
  constexpr FusionLimits single_vision{
      .warn_deg = 1, .refuse_deg = 1.5, .other_cure = ", or set reference_vergence_deg and display_gain"};
  return {.name = "sphere",
          .version = 1,
          .summary =
              "An unshaded sphere, projected exactly from each eye. One interocular unit (iu) is the "
              "observer's own "
              "eye separation.",
          .parameters =
              ParameterTable{
                  P::text("label", P::unset, "a name for the answer of a pick task"),
                  P::number("distance_iu", P::unset, 0.1, 1e6, "from between the eyes"),
                  P::number("distance_cm", P::unset, 0.1, 1e6, "in place of distance_iu"),
                  P::number("diameter_deg", P::unset, 0.01, 170,
                            "the angle that it subtends from between the eyes"),
                  P::number("diameter_iu", P::unset, 0.001, 1e6, "in place of diameter_deg"),
                  P::number("diameter_cm", P::unset, 0.001, 1e6, "in place of diameter_deg"),
                  P::number("vertical_disparity_deg", 0.0, -90, 90, "positive raises it for the left eye"),
                  P::number("reference_vergence_deg", P::unset, 0, 90,
                            "on a display, this vergence moves to the screen's centre"),
                  P::number("display_gain", 1.0, 0, 10,
                            "on a display, vergence about the reference is scaled by this"),
              } +
              shape_parameters() + direction_parameters(),
          .fusion = single_vision,
          .place = place_sphere,
          .paint = paint_sphere,
          .facts = sphere_facts,
          .sphere = sphere_iu,
          .example = [](double deg) { return Values{{"distance_iu", 9.0}, {"diameter_deg", deg}}; }};
}

}  // namespace panum
