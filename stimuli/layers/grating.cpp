#include "stimuli/layers/common.hpp"

namespace panum {
namespace {

Placement place_grating(const LayerInput& input) {
  const double limit_cpd = input.viewing.px_per_deg() / 2;
  if (input.values.number("frequency_cpd") >= limit_cpd) {
    refuse("frequency_cpd must be below {:.1f}, half this rig's pixels per degree", limit_cpd);
  }
  return place_texture(input);
}

Wave wave_for(const LayerInput& input, Eye eye) {
  const Parameters& values = input.values;
  const glm::dvec2 px_per_deg = input.viewing.px_from_deg({1, 1}) - input.viewing.centre_px();
  const double angle = radians(values.number("orientation_deg") +
                               eye_share(eye) * values.number("orientation_difference_deg"));
  const double phase =
      radians(values.number("phase_deg") + eye_share(eye) * values.number("phase_difference_deg")) -
      2 * pi * values.number("drift_hz") * input.time_s;
  return {.px_per_deg = px_per_deg,
          .radians_per_deg =
              2 * pi * values.number("frequency_cpd") * glm::dvec2(std::cos(angle), -std::sin(angle)),
          .mean = input.background,
          .amplitude = input.background * eye_contrast(values, eye),
          .phase = phase,
          .sigma_deg = values.number_or("sigma_deg", 1e9),
          .fades = values.has("sigma_deg") && values.text("envelope") == "opacity"};
}

PerEye<Paint> paint_grating(const LayerInput& input, const Placement& /*placement*/) {
  return {wave_for(input, left_eye), wave_for(input, right_eye)};
}

int grating_frames_per_picture(const Layer& layer) {
  const bool drifts = layer.live.contains("drift_hz") || layer.values.number("drift_hz") != 0;
  return drifts ? 1 : 0;
}

std::optional<LayerSlip> slip_in_grating(const Layer& layer, double frame_hz) {
  if (layer.follows_time("drift_hz")) {
    return LayerSlip{
        "drift_hz cannot follow t, because the phase is drift_hz times t; write the movement in phase_deg"};
  }
  if (2 * std::abs(layer.values.number("drift_hz")) <= frame_hz) return std::nullopt;
  return LayerSlip{fmt::format(
      "drift_hz is over {}, half this rig's frames a second, so it would seem to go at another rate",
      frame_hz / 2)};
}

}  // namespace

LayerType grating_layer() {
  using P = Parameter;
  return {
      .name = "grating",
      .version = 2,
      .summary = "A cosine grating, or with sigma_deg a Gabor patch.",
      .parameters =
          ParameterTable{
              P::number("frequency_cpd", 2.0, 0, 200, "cycles per degree").always_reported(),
              P::number("orientation_deg", 0.0, -1e9, 1e9, "of its bars, clockwise from upright"),
              P::number(
                  "phase_deg", 0.0, -1e9, 1e9,
                  "0 puts a bright bar at the centre; positive moves upright bars left, and level ones up"),
              P::number("drift_hz", 0.0, -200, 200, "positive moves upright bars to the right"),
              P::number("sigma_deg", P::unset, 0.001, 90, "SD of a Gaussian envelope"),
              P::choice("envelope", "opacity", {"opacity", "contrast"},
                        "what it scales: opacity fades into the layers behind, and contrast hides them"),
              P::number("orientation_difference_deg", 0.0, -360, 360,
                        "left eye minus right; each turns by half"),
              P::number("phase_difference_deg", 0.0, -360, 360, "left eye minus right; each shifts by half"),
          } +
          texture_parameters(0.5),
      .kind = LayerKind::texture,
      .fusion = flat_fusion,
      .place = place_grating,
      .paint = paint_grating,
      .facts = flat_facts,
      .frames_per_picture = grating_frames_per_picture,
      .revision =
          Revision{.affects = [](const Layer& layer, const Assets&) { return layer.has("sigma_deg"); },
                   .earlier_settings = [](const LayerInput&) { return Values{{"envelope", "contrast"}}; }},
      .slip = slip_in_grating,
      .example = [](double deg) {
        return Values{{"field_deg", deg}, {"aperture", "circle"}, {"drift_hz", 2.0}};
      }};
}

}  // namespace panum
