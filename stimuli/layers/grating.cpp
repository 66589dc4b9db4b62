#include <complex>

#include "stimuli/layers/common.hpp"

namespace panum {
namespace {

Placement place(const LayerInput& input) {
  const double limit_cpd = input.viewing.px_per_deg() / 2;
  if (input.values.number("frequency_cpd") >= limit_cpd) {
    refuse("frequency_cpd must be below {:.1f}, half this rig's pixels per degree", limit_cpd);
  }
  return place_texture(input);
}

// Carrier and envelope both factor into a function of x and one of y.
Shading shading(const LayerInput& input, const Aperture& aperture, Eye eye) {
  const Parameters& values = input.values;
  const glm::dvec2 px_per_deg = input.viewing.px_from_deg({1, 1}) - input.viewing.centre_px();
  const double angle = radians(values.number("orientation_deg") +
                               eye_share(eye) * values.number("orientation_difference_deg"));
  const double phase =
      radians(values.number("phase_deg") + eye_share(eye) * values.number("phase_difference_deg")) -
      2 * pi * values.number("drift_hz") * input.time_s;
  const glm::dvec2 wave =
      2 * pi * values.number("frequency_cpd") * glm::dvec2(std::cos(angle), -std::sin(angle));
  const double sigma_deg = values.number_or("sigma_deg", 1e9);
  const bool fades = values.has("sigma_deg") && values.text("envelope") == "opacity";
  const auto at_deg = [=](int axis, int pixel) {
    return (pixel - aperture.centre_px[axis]) / px_per_deg[axis];
  };
  const auto envelope = [=](int axis, int pixel) {
    return std::exp(-std::min(square(at_deg(axis, pixel) / sigma_deg) / 2, 30.0));
  };
  const auto carrier = [=](int axis, int pixel) {
    return std::polar(fades ? 1 : envelope(axis, pixel), wave[axis] * at_deg(axis, pixel));
  };
  const Rect area = aperture.bounds().within(input.viewing.screen());
  std::vector<std::complex<float>> columns;
  std::vector<float> column_opacities;
  for (int x = area.x0; x < area.x1; ++x) {
    columns.emplace_back(carrier(0, x));
    column_opacities.push_back(static_cast<float>(envelope(0, x)));
  }
  const std::complex<double> amplitude = std::polar(input.background * eye_contrast(values, eye), phase);
  return [=, background = static_cast<float>(input.background)](int x, int y, std::span<float> luminance,
                                                                std::span<float> opacity) {
    const std::complex<float> row(amplitude * carrier(1, y));
    const std::complex<float>* column = columns.data() + (x - area.x0);
    for (std::size_t i = 0; i < luminance.size(); ++i) {
      luminance[i] = background + (row.real() * column[i].real() - row.imag() * column[i].imag());
    }
    if (!fades) return;
    const auto row_opacity = static_cast<float>(envelope(1, y));
    const float* column_opacity = column_opacities.data() + (x - area.x0);
    for (std::size_t i = 0; i < opacity.size(); ++i) opacity[i] = row_opacity * column_opacity[i];
  };
}

PerEye<Paint> paint(const LayerInput& input, const Placement& placement) {
  return {shading(input, placement.apertures[left_eye], left_eye),
          shading(input, placement.apertures[right_eye], right_eye)};
}

int frames_per_picture(const Layer& layer) {
  const bool drifts = layer.live.contains("drift_hz") || layer.values.number("drift_hz") != 0;
  return drifts ? 1 : 0;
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
              P::number("phase_deg", 0.0, -1e9, 1e9, "0 puts a bright bar at the centre"),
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
      .place = place,
      .paint = paint,
      .facts = flat_facts,
      .frames_per_picture = frames_per_picture,
      .revision =
          Revision{.affects = [](const Layer& layer, const Assets&) { return layer.has("sigma_deg"); },
                   .earlier_settings =
                       [](const LayerInput&) {
                         return Values{{"envelope", "contrast"}};
                       }}};
}

}  // namespace panum
