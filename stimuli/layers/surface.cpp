// A textured surface in the room, projected from each eye.
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/mat4x4.hpp>

#include "stimuli/layers/common.hpp"
#include "stimuli/layers/surface_parts.hpp"

namespace panum {
namespace {

// Its columns are where the surface's own right, up and away point.
glm::dmat3 attitude(const Parameters& values, double slant_deg) {
  const auto about_z = [](double angle_deg) {
    const double angle = radians(angle_deg);
    return glm::dmat3({std::cos(angle), std::sin(angle), 0}, {-std::sin(angle), std::cos(angle), 0},
                      {0, 0, 1});
  };
  const double slant = radians(slant_deg);
  const glm::dmat3 right_side_away({std::cos(slant), 0, std::sin(slant)}, {0, 1, 0},
                                   {-std::sin(slant), 0, std::cos(slant)});
  const double tilt_deg = values.number("tilt_deg");
  return about_z(tilt_deg) * right_side_away * about_z(-tilt_deg - values.number("orientation_deg"));
}

glm::dvec3 centre_mm(const Parameters& values) {
  return 10.0 * glm::dvec3(values.number("x_cm"), values.number("y_cm"), values.number("distance_cm"));
}

// For a conflict of cues, the surface is set at the texture's slant. Each point then slides along its line of
// sight from between the eyes, by the projective map that takes that plane to the plane of the disparities.
glm::dmat4 head_from_sheet(const Parameters& values) {
  const double slant_deg = values.number("slant_deg");
  const double texture_slant_deg = values.number_or("texture_slant_deg", slant_deg);
  glm::dmat4 placed(attitude(values, texture_slant_deg));
  placed[3] = glm::dvec4(centre_mm(values), 1);
  if (texture_slant_deg == slant_deg) return placed;
  // The plane is where this, dotted with a point, is 1.
  const auto plane_at = [&](double its_slant_deg) {
    const glm::dvec3 normal = attitude(values, its_slant_deg)[2];
    const double distance_mm = glm::dot(normal, centre_mm(values));
    if (distance_mm < 1) refuse("with texture_slant_deg, both slants must face the observer");
    return normal / distance_mm;
  };
  const glm::dvec3 change = plane_at(slant_deg) - plane_at(texture_slant_deg);
  glm::dmat4 slide(1);
  for (int axis = 0; axis < 3; ++axis) slide[axis].w = change[axis];
  return slide * placed;
}

double ground_of(const LayerInput& input) {
  return input.values.has("file") ? 0 : input.values.number_or("ground", input.background);
}

Placement place_surface(const LayerInput& input) {
  const Parameters& values = input.values;
  const Viewing& viewing = input.viewing;
  const Sheet sheet = sheet_of(input);
  texel_mm_for(input, sheet);
  const glm::dmat4 to_head = head_from_sheet(values);
  Placement placement;
  colour_shape(values, placement);
  const double ink = values.number("luminance");
  placement.luminances.fill({std::min(ground_of(input), ink), std::max(ground_of(input), ink)});
  const PerEye<Camera> cameras{viewing.camera(left_eye) * to_head, viewing.camera(right_eye) * to_head};
  PerEye<glm::dvec2> low_px{glm::dvec2(1e9), glm::dvec2(1e9)};
  PerEye<glm::dvec2> high_px{-low_px[0], -low_px[0]};
  Range distances_mm{1e12, 0};
  for (const Mesh::Vertex& vertex : sheet.mesh->vertices) {
    const glm::dvec4 at = to_head * glm::dvec4(vertex.at_mm, 1);
    for (const Eye eye : both_eyes) {
      const glm::dvec3 image = cameras[eye] * glm::dvec4(vertex.at_mm, 1);
      if (at.w < 1e-3 || image.z < 1) {
        refuse("the surface reaches the eyes, or beyond the horizon; make it smaller, or less slanted");
      }
      low_px[eye] = glm::min(low_px[eye], glm::dvec2(image) / image.z);
      high_px[eye] = glm::max(high_px[eye], glm::dvec2(image) / image.z);
    }
    const double distance_mm = glm::length(glm::dvec3(at)) / at.w;
    distances_mm = {std::min(distances_mm.low, distance_mm), std::max(distances_mm.high, distance_mm)};
  }
  placement.demand_deg = greater_demand_deg(viewing, distances_mm);
  if (values.number("edge_deg") > 0 && !values.has("window_deg")) refuse("edge_deg needs window_deg");
  for (const Eye eye : both_eyes) {
    placement.apertures[eye] = {(low_px[eye] + high_px[eye]) / 2.0, (high_px[eye] - low_px[eye]) / 2.0 + 2.0};
    if (!values.has("window_deg")) continue;
    placement.apertures[eye] = {viewing.project(eye, centre_mm(values)),
                                glm::dvec2(values.number("window_deg") / 2 * viewing.px_per_deg()), true,
                                values.number("edge_deg") * viewing.px_per_deg()};
  }
  return placement;
}

PerEye<Paint> paint_surface(const LayerInput& input, const Placement& /*placement*/) {
  const Sheet sheet = sheet_of(input);
  const std::shared_ptr<const Texture> texture = texture_of(input, sheet);
  const auto seen_by = [&](Eye eye) {
    return Surface{.mesh = sheet.mesh,
                   .texture = texture,
                   .camera = input.viewing.camera(eye) * head_from_sheet(input.values),
                   .ground = static_cast<float>(ground_of(input)),
                   .ink = static_cast<float>(input.values.number("luminance"))};
  };
  return {seen_by(left_eye), seen_by(right_eye)};
}

bool surface_has_own_colours(const Layer& layer) { return layer.values.flag("colour") && layer.has("file"); }

std::optional<LayerSlip> slip_in_surface(const Layer& layer, double /*frame_hz*/) {
  static const std::map<std::string, std::vector<std::string>> shapes_by_key{
      {"depth_cm", {"cylinder", "corrugation"}},
      {"hinge_deg", {"hinge"}},
      {"period_cm", {"corrugation"}},
      {"phase_deg", {"corrugation"}}};
  for (const auto& [key, shapes] : shapes_by_key) {
    const bool is_given = layer.values.given().contains(key) || layer.live.contains(key);
    if (!is_given || layer.live.contains("shape") ||
        std::ranges::contains(shapes, layer.values.text("shape"))) {
      continue;
    }
    return LayerSlip{fmt::format("{} does nothing to a {}; set shape = \"{}\"", key,
                                 layer.values.text("shape"), shapes[0]),
                     true};
  }
  return std::nullopt;
}

}  // namespace

LayerType surface_layer() {
  using P = Parameter;
  return {
      .name = "surface",
      .version = 1,
      .summary = "An unshaded, textured surface in the room, projected exactly from each eye.",
      .parameters =
          ParameterTable{
              P::choice("shape", "plane", {"plane", "hinge", "cylinder", "corrugation", "mesh"},
                        "the middle three have level ridges")
                  .always_reported(),
              P::number("distance_cm", P::required, 1, 1e6,
                        "ahead, to a plane's centre, a hinge's crease or a cylinder's axis"),
              P::number("x_cm", 0.0, -1e6, 1e6, "rightwards, from between the eyes"),
              P::number("y_cm", 0.0, -1e6, 1e6, "upwards"),
              P::number("width_cm", 8.0, 0.01, 1e6, "along its ridges").always_reported(),
              P::number("height_cm", P::unset, 0.01, 1e6,
                        "across them, as seen from the front; by default the width"),
              P::number("depth_cm", P::unset, -1e4, 1e4,
                        "a cylinder's bulge or a corrugation's amplitude; positive is nearer. A cylinder is "
                        "circular by default"),
              P::number("hinge_deg", 90.0, 10, 350, "between its faces; under 180 the crease is nearest"),
              P::number("period_cm", P::unset, 0.01, 1e6, "of a corrugation"),
              P::number("phase_deg", 0.0, -1e9, 1e9, "of a corrugation; 90 puts a crest at the centre"),
              P::file("mesh", P::unset,
                      "a Wavefront OBJ file with y up and z towards the observer; it is centred and scaled "
                      "to width_cm"),
              P::number("orientation_deg", 0.0, -1e9, 1e9, "turns it clockwise, before it is slanted"),
              P::number("slant_deg", 0.0, -1e9, 1e9, "away from the plane of the face"),
              P::number("tilt_deg", 90.0, -1e9, 1e9,
                        "the side that slant takes away: 0 is the right, and 90 is the top")
                  .reported_with("slant_deg"),
              P::number("texture_slant_deg", P::unset, -89, 89,
                        "the slant that texture and outline give, if only disparity is to give slant_deg"),
              P::choice("texture", "dots", {"dots", "voronoi", "grid", "picture"},
                        "laid on without stretching")
                  .always_reported(),
              P::number("element_cm", 0.5, 0.001, 1e5,
                        "the side of the square that holds one dot or cell, on average")
                  .always_reported(),
              P::number("mark_cm", P::unset, 0.0001, 1e5,
                        "a dot's diameter, by default a third of an element; or a line's width, by default a "
                        "tenth"),
              P::number("ground", P::unset, 0, 1, "luminance between the marks; by default the background's"),
              P::file("file", P::unset, "a PNG or JPEG picture, stretched over the surface"),
              P::flag("colour", false, "false shows only the picture's luminance"),
              P::number("window_deg", P::unset, 0.05, 180,
                        "a round window at its centre, which can hide its outline"),
              P::number("edge_deg", 0.0, 0, 90, "width of the window's fade"),
          } +
          shape_parameters() + pattern_parameters() + eye_parameters(),
      .kind = LayerKind::texture,
      .fusion = convergence_fusion,
      .place = place_surface,
      .paint = paint_surface,
      .frames_per_picture = frames_per_pattern,
      .pictures_hz = patterns_hz,
      .has_own_colours = surface_has_own_colours,
      .slip = slip_in_surface,
      .is_slow_to_place = true,
      .example = [](double deg) {
        return Values{{"distance_cm", 60.0},
                      {"width_cm", 0.85 * deg},
                      {"height_cm", 1.2 * deg},
                      {"slant_deg", "= 40 + t"},
                      {"texture", "voronoi"}};
      }};
}

}  // namespace panum
