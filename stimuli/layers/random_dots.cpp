// Each eye alone sees dots of uniform density in an aperture that never moves, whatever the disparities.
#include <glm/geometric.hpp>

#include "stimuli/layers/common.hpp"
#include "stimuli/layers/layers.hpp"

namespace panum {
namespace {

constexpr double max_dots = 2e6;

// Horizontal disparity over the field, in degrees.
struct Surface {
  explicit Surface(const Parameters& values)
      : base(values.number("disparity_arcmin") / arcmin_per_deg),
        target(values.number("target_disparity_arcmin") / arcmin_per_deg),
        amplitude(values.number("corrugation_arcmin") / arcmin_per_deg),
        phase(radians(values.number("corrugation_phase_deg"))),
        slant(glm::dvec2(values.number("slant_x_arcmin_per_deg"), values.number("slant_y_arcmin_per_deg")) /
              arcmin_per_deg) {
    const double angle = radians(values.number("corrugation_orientation_deg"));
    wave = 2 * pi * values.number("corrugation_cpd") * glm::dvec2(std::cos(angle), -std::sin(angle));
  }

  [[nodiscard]] double disparity(glm::dvec2 at) const {
    return base + glm::dot(slant, at) +
           (amplitude == 0 ? 0 : amplitude * std::sin(glm::dot(wave, at) + phase));
  }
  [[nodiscard]] double gradient(glm::dvec2 at) const {
    return slant.x + (amplitude == 0 ? 0 : amplitude * wave.x * std::cos(glm::dot(wave, at) + phase));
  }
  [[nodiscard]] double steepest() const { return std::abs(slant.x) + std::abs(amplitude * wave.x); }
  [[nodiscard]] double largest(glm::dvec2 half_field) const {
    return std::max(std::abs(base), std::abs(base + target)) + std::abs(amplitude) +
           std::abs(slant.x) * half_field.x + std::abs(slant.y) * half_field.y;
  }

  double base, target, amplitude, phase;
  glm::dvec2 slant, wave{};
};

struct Spread {
  glm::dvec2 half_size_deg;
  std::size_t count;
};

Spread spread_of(const Parameters& values, const Surface& surface, glm::dvec2 half_field_deg) {
  if (surface.steepest() >= 1) {
    refuse("the horizontal disparity gradient is {:.2f}; keep it below 1", surface.steepest());
  }
  const double margin = values.number("dot_arcmin") / arcmin_per_deg + values.number("edge_deg") / 2;
  const glm::dvec2 seen = half_field_deg + margin;
  const glm::dvec2 half =
      seen + glm::dvec2(surface.largest(seen),
                        std::abs(values.number("vertical_disparity_arcmin")) / arcmin_per_deg);
  const double count = values.number("dots_per_deg2") * 4 * half.x * half.y * (1 + surface.steepest() / 2);
  if (count > max_dots) {
    refuse("this needs {:.0f} dots and the limit is {:.0f}; lower dots_per_deg2", count, max_dots);
  }
  return {half, static_cast<std::size_t>(std::ceil(count))};
}

Placement place(const LayerInput& input) {
  Placement placement = place_texture(input);
  PerEye<Aperture>& apertures = placement.apertures;
  apertures[left_eye].centre_px = apertures[right_eye].centre_px =
      input.viewing.px_from_deg({input.values.number("x_deg"), input.values.number("y_deg")});
  const Surface surface(input.values);
  const glm::dvec2 half_field_deg = apertures[left_eye].half_size_px / input.viewing.px_per_deg();
  spread_of(input.values, surface, half_field_deg);
  placement.demand_deg = surface.largest(half_field_deg);
  return placement;
}

PerEye<Paint> paint(const LayerInput& input, const Placement& placement) {
  const Parameters& values = input.values;
  const Viewing& viewing = input.viewing;
  const Surface surface(values);
  const Spread spread =
      spread_of(values, surface, placement.apertures[left_eye].half_size_px / viewing.px_per_deg());
  const glm::dvec2 centre_deg(values.number("x_deg"), values.number("y_deg"));
  const glm::dvec2 target_deg(values.number("target_x_deg"), values.number("target_y_deg"));
  const double half_target_deg = values.number("target_deg") / 2;
  const bool round = values.text("target_shape") == "circle";
  const auto in_target = [&](glm::dvec2 at) {
    const glm::dvec2 from = at - target_deg;
    return (round ? glm::length(from) : std::max(std::abs(from.x), std::abs(from.y))) < half_target_deg;
  };
  const double vertical_deg = values.number("vertical_disparity_arcmin") / arcmin_per_deg;
  const double correlation = values.number("correlation");
  const auto radius_px =
      static_cast<float>(values.number("dot_arcmin") / arcmin_per_deg / 2 * viewing.px_per_deg());
  const std::string& polarity = values.text("polarity");
  const double bright_share = polarity == "both" ? 0.5 : static_cast<double>(polarity == "bright");
  const PerEye<double> contrast{eye_contrast(values, left_eye), eye_contrast(values, right_eye)};

  struct Dot {
    glm::dvec2 at;
    double sign, rank;
  };
  Rng rng = pattern_rng(input);
  const auto draw = [&] {
    const glm::dvec2 unit{rng.uniform(-1, 1), rng.uniform(-1, 1)};
    return Dot{unit * spread.half_size_deg, rng.chance(bright_share) ? 1.0 : -1.0, rng.uniform()};
  };
  PerEye<std::vector<Disc>> dots;
  // The target is a second sheet of dots. In each eye it replaces the first sheet wherever it lands.
  const std::size_t sheets = half_target_deg > 0 ? 2 : 1;
  for (std::size_t i = 0; i < sheets * spread.count; ++i) {
    const bool on_target = i % sheets == 1;
    PerEye<Dot> pair{draw(), {}};
    const bool shared = rng.chance(std::abs(correlation));
    pair[right_eye] = shared ? pair[left_eye] : draw();
    if (shared && correlation < 0) pair[right_eye].sign *= -1;
    for (const Eye eye : both_eyes) {
      const Dot& dot = pair[eye];
      const glm::dvec2 target_shift(eye_share(eye) * surface.target, 0);
      if (on_target ? !in_target(dot.at) : in_target(dot.at - target_shift)) continue;
      // Where a gradient crowds this eye's dots, drop just enough of them.
      if (dot.rank * (1 + surface.steepest() / 2) > 1 + eye_share(eye) * surface.gradient(dot.at)) continue;
      const glm::dvec2 shift = eye_share(eye) * glm::dvec2(surface.disparity(dot.at), vertical_deg);
      const glm::vec2 px(
          viewing.px_from_deg(centre_deg + dot.at + shift + (on_target ? target_shift : glm::dvec2(0))));
      dots[eye].push_back(
          {px.x, px.y, radius_px, static_cast<float>(input.background * (1 + contrast[eye] * dot.sign))});
    }
  }
  return {std::move(dots[left_eye]), std::move(dots[right_eye])};
}

}  // namespace

LayerType random_dots_layer() {
  using P = Parameter;
  return {
      "random_dots",
      1,
      "A random-dot stereogram with a target patch, a slant or a corrugation. Its aperture stays put and "
      "each eye's density is uniform, so one eye alone learns nothing.",
      ParameterTable{
          P::number("dots_per_deg2", 30.0, 0.01, 1e4, "density"),
          P::number("dot_arcmin", 6.0, 0.1, 600, "diameter"),
          P::choice("polarity", "both", {"both", "bright", "dark"}, "against the background"),
          P::number("correlation", 1.0, -1, 1,
                    "share of dots in both eyes; negative reverses their polarity"),
          P::number("target_deg", 0.0, 0, 180, "width of the target patch; 0 for none"),
          P::choice("target_shape", "square", {"square", "circle"}, "its shape"),
          P::number("target_x_deg", 0.0, -90, 90, "its position in the field"),
          P::number("target_y_deg", 0.0, -90, 90, "its position in the field"),
          P::number("target_disparity_arcmin", 0.0, -600, 600, "relative to its surround; positive is near"),
          P::number("slant_x_arcmin_per_deg", 0.0, -60, 60, "positive brings the right side nearer"),
          P::number("slant_y_arcmin_per_deg", 0.0, -60, 60, "positive brings the top nearer"),
          P::number("corrugation_arcmin", 0.0, -600, 600, "amplitude of a sine wave in disparity"),
          P::number("corrugation_cpd", 0.5, 0, 30, "its frequency"),
          P::number("corrugation_orientation_deg", 90.0, -3600, 3600,
                    "of its ridges, clockwise from upright"),
          P::number("corrugation_phase_deg", 0.0, -1e9, 1e9, "its phase"),
      } + texture_parameters(1) +
          pattern_parameters(),
      flat_fusion,
      place,
      paint};
}

}  // namespace panum
