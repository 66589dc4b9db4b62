#include "stimuli/layers/common.hpp"

namespace panum {

namespace {

// For a contrast of 1; nothing for a grey texture.
std::optional<ConeContrasts> cone_contrasts(const Parameters& values, const Primaries& primaries,
                                            const Rgb& background) {
  const auto cones = values.three("cones");
  if (!values.has("dkl_azimuth_deg") && !values.has("dkl_elevation_deg")) {
    return cones ? std::optional(as_vector(*cones)) : std::nullopt;
  }
  if (cones) refuse("a texture takes cones or a DKL direction, not both");
  return primaries.dkl(values.number_or("dkl_azimuth_deg", 0), values.number_or("dkl_elevation_deg", 0),
                       background);
}

// A texture is painted about one grey. This moves it onto an eye's own background, and into its colour
// direction.
Tint texture_tint(const LayerInput& input, Eye eye) {
  const Lighting& lighting = *input.lighting;
  const Rgb& background = lighting.backgrounds[eye];
  if (background == Rgb(0)) return {.gain = Rgb(0)};
  const auto contrasts = cone_contrasts(input.values, lighting.primaries, background);
  const Rgb swing = contrasts ? lighting.primaries.change_for(*contrasts, background) : background;
  return {.gain = swing / input.background, .offset = background - swing};
}

}  // namespace

double greater_demand_deg(const Viewing& viewing, Range distances_mm) {
  const auto demand_deg = [&](double distance_mm) {
    return degrees(2 * half_vergence_rad(viewing.ipd_mm, distance_mm)) - viewing.centre_vergence_deg();
  };
  return std::ranges::max(demand_deg(distances_mm.low), demand_deg(distances_mm.high), {}, square);
}

ParameterTable eye_parameters() {
  using P = Parameter;
  return {P::choice("eye", "both", {"both", "left", "right"}, "which eye sees the layer"),
          P::flag("visible", true, "false leaves the layer out"),
          P::choice("blend", "over", {"over", "add"},
                    "over hides the layers behind; add adds its difference from the background"),
          P::number("opacity", 1.0, 0, 1, "below 1 the layer fades into what is behind it")};
}

ParameterTable shape_parameters() {
  using P = Parameter;
  return ParameterTable{
             P::number("luminance", 1.0, 0, 1, "linear light, from black to the display's white")} +
         list_of_three(
             P::number("rgb", P::unset, 0, 1, "red, green and blue in linear light, which luminance scales")
                 .as_colour());
}

void colour_shape(const Parameters& values, Placement& placement) {
  const double luminance = values.number("luminance");
  placement.luminances.fill({luminance, luminance});
  if (const auto rgb = values.three("rgb")) placement.tints.fill({.gain = as_vector(*rgb)});
}

ParameterTable flat_parameters() {
  using P = Parameter;
  return ParameterTable{
             P::number("x_deg", 0.0, -90, 90, "position, rightwards from the centre"),
             P::number("y_deg", 0.0, -90, 90, "position, upwards from the centre"),
             P::number("disparity_arcmin", 0.0, -1800, 1800,
                       "positive is near; each eye's image moves by half"),
             P::number("vertical_disparity_arcmin", 0.0, -1800, 1800, "positive raises the left eye's image"),
         } +
         eye_parameters();
}

LayerFacts flat_facts(const Parameters& values) {
  return {.disparity_arcmin = values.number("disparity_arcmin")};
}

Placement place_flat(const LayerInput& input, glm::dvec2 size_deg) {
  const Parameters& values = input.values;
  const glm::dvec2 position_deg(values.number("x_deg"), values.number("y_deg"));
  const glm::dvec2 disparity_deg =
      glm::dvec2(values.number("disparity_arcmin"), values.number("vertical_disparity_arcmin")) /
      arcmin_per_deg;
  Placement placement;
  placement.demand_deg = disparity_deg.x;
  for (const Eye eye : both_eyes) {
    placement.apertures[eye].centre_px =
        input.viewing.px_from_deg(position_deg + eye_share(eye) * disparity_deg);
    placement.apertures[eye].half_size_px = size_deg * input.viewing.px_per_deg() / 2.0;
  }
  return placement;
}

Placement place_flat_shapes(const LayerInput& input, glm::dvec2 size_deg) {
  Placement placement = place_flat(input, size_deg + 4 / input.viewing.px_per_deg());
  colour_shape(input.values, placement);
  return placement;
}

ParameterTable aperture_parameters() {
  using P = Parameter;
  return {P::choice("aperture", "square", {"square", "circle"}, "the shape through which the layer is seen"),
          P::number("edge_deg", 0.0, 0, 90, "width of the fade, centred on the aperture's edge")};
}

void shape_apertures(const LayerInput& input, Placement& placement) {
  for (Aperture& aperture : placement.apertures) {
    aperture.round = input.values.text("aperture") == "circle";
    if (aperture.round) {
      aperture.half_size_px = glm::dvec2(std::min(aperture.half_size_px.x, aperture.half_size_px.y));
    }
    aperture.edge_px = input.values.number("edge_deg") * input.viewing.px_per_deg();
  }
}

ParameterTable texture_parameters(double contrast) {
  using P = Parameter;
  return ParameterTable{
             P::number("field_deg", 9.0, 0.05, 180, "width of the aperture").always_reported(),
             P::number("field_height_deg", P::unset, 0.05, 180, "its height, if it is not square"),
             P::number("contrast", contrast, -1, 1,
                       "peak contrast against the background; negative reverses it")
                 .always_reported(),
             P::number("contrast_ratio", 1.0, 0, 1000,
                       "weaker_eye's contrast over the other's; above 1 it is the stronger"),
             P::choice("weaker_eye", "right", {"left", "right"}, "the eye that contrast_ratio applies to")
                 .reported_with("contrast_ratio"),
             P::number("dkl_azimuth_deg", P::unset, -1e9, 1e9, "colour direction: 0 is L - M, and 90 is S")
                 .as_colour(),
             P::number("dkl_elevation_deg", P::unset, -90, 90, "0 is isoluminant, and 90 is luminance alone")
                 .as_colour(),
         } +
         list_of_three(P::number("cones", P::unset, -1e3, 1e3,
                                 "the L, M and S cones' contrasts are contrast times these; by default all 1")
                           .as_colour()) +
         aperture_parameters() + flat_parameters();
}

Placement place_texture(const LayerInput& input) {
  const Parameters& values = input.values;
  if (input.background == 0) refuse("a texture modulates the background, so it needs background above 0");
  const double width_deg = values.number("field_deg");
  Placement placement = place_flat(input, {width_deg, values.number_or("field_height_deg", width_deg)});
  shape_apertures(input, placement);
  for (const Eye eye : both_eyes) {
    const double amplitude = input.background * std::abs(eye_contrast(values, eye));
    placement.luminances[eye] = {input.background - amplitude, input.background + amplitude};
    if (input.lighting != nullptr) placement.tints[eye] = texture_tint(input, eye);
  }
  return placement;
}

Placement place_texture_in_fixed_aperture(const LayerInput& input) {
  Placement placement = place_texture(input);
  for (Aperture& aperture : placement.apertures) {
    aperture.centre_px =
        input.viewing.px_from_deg({input.values.number("x_deg"), input.values.number("y_deg")});
  }
  return placement;
}

double eye_contrast(const Parameters& values, Eye eye) {
  return values.number("contrast") *
         (values.text("weaker_eye") == eye_name(eye) ? values.number("contrast_ratio") : 1);
}

ParameterTable pattern_parameters() {
  using P = Parameter;
  return {P::whole("pattern", P::unset, 0, 1e9,
                   "layers with the same number share a pattern; by default each is new"),
          P::whole("refresh_frames", 0.0, 0, 1e6, "a fresh pattern every this many frames; 0 keeps one"),
          P::number("refresh_hz", P::unset, 0, 1000,
                    "fresh patterns a second, on any rig, in place of refresh_frames")};
}

bool outlasts_its_aperture(const Layer& layer) {
  const auto is_live = [&](const char* name) { return layer.live.contains(name); };
  return layer.has("pattern") ||
         std::ranges::any_of(std::array{"field_deg", "field_height_deg", "edge_deg", "aperture"}, is_live);
}

Rng pattern_rng(const LayerInput& input) {
  const Parameters& values = input.values;
  const Seed seed = values.has("pattern")
                        ? derive_seed(0, "pattern", static_cast<std::uint64_t>(values.number("pattern")))
                        : input.seed;
  if (values.has("refresh_hz")) {
    return {seed, "picture",
            static_cast<std::uint64_t>(picture_number(input.frame_time_s, values.number("refresh_hz")))};
  }
  const int lifetime = values.whole("refresh_frames");
  return {seed, "picture", static_cast<std::uint64_t>(lifetime == 0 ? 0 : input.frame / lifetime)};
}

int frames_per_pattern(const Layer& layer) {
  return layer.live.contains("refresh_frames") || layer.live.contains("refresh_hz")
             ? 1
             : layer.values.whole("refresh_frames");
}

bool is_pattern_reused(const Layer& layer) { return !layer.live.empty() && frames_per_pattern(layer) != 1; }

double patterns_hz(const Layer& layer) { return layer.values.number_or("refresh_hz", 0); }

}  // namespace panum
