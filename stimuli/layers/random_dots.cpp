// Each eye alone sees dots of uniform density in an aperture that never moves, whatever the disparities.
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "stimuli/layers/common.hpp"
#include "stimuli/layers/scatter.hpp"

namespace panum {
namespace {

constexpr double max_dots = 2e6;

// Horizontal disparity over the field, in degrees.
struct Relief {
  explicit Relief(const Parameters& values)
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

// Half the size of the area from which a dot could reach the aperture in either eye.
glm::dvec2 half_reach_deg(const LayerInput& input, const Relief& relief) {
  const Parameters& values = input.values;
  const glm::dvec2 half_field_deg =
      place_texture(input).apertures[left_eye].half_size_px / input.viewing.px_per_deg();
  const double margin = values.number("dot_arcmin") / arcmin_per_deg + values.number("edge_deg") / 2;
  const glm::dvec2 seen = half_field_deg + margin;
  const double vertical_deg = std::abs(values.number("vertical_disparity_arcmin")) / arcmin_per_deg;
  return seen + glm::dvec2(relief.largest(seen), vertical_deg);
}

glm::dvec2 half_sheet_deg(const Parameters& values) {
  const double width_deg = values.number("sheet_deg");
  return glm::dvec2(width_deg, values.number_or("sheet_height_deg", width_deg)) / 2.0;
}

// With enough to spare for the eye in which a gradient spreads them out.
double count_within(glm::dvec2 half_deg, const Parameters& values, const Relief& relief) {
  return values.number("dots_per_deg2") * 4 * half_deg.x * half_deg.y * (1 + relief.steepest() / 2);
}

struct Dot {
  glm::dvec2 at;  // cyclopean, in degrees from the layer's centre
  double sign;
  /// From 0 to 1. Where a gradient crowds an eye's dots, the highest are dropped.
  double rank;
  /// The target is a second set of dots. In each eye it replaces the first wherever it lands.
  bool on_target;
};

double sign_for(double uniform, const std::string& polarity) {
  return polarity == "bright" || (polarity == "both" && uniform < 0.5) ? 1 : -1;
}

PerEye<std::vector<Dot>> dots_on_sheet(const LayerInput& input, const Relief& relief) {
  const Parameters& values = input.values;
  const glm::dvec2 half_deg = half_sheet_deg(values);
  const double correlation = values.number("correlation");
  const std::string& polarity = values.text("polarity");
  Rng rng = pattern_rng(input);
  const auto draw = [&](bool on_target) {
    const glm::dvec2 unit{rng.uniform(-1, 1), rng.uniform(-1, 1)};
    return Dot{unit * half_deg, sign_for(rng.uniform(), polarity), rng.uniform(), on_target};
  };
  const std::size_t sets = values.number("target_deg") > 0 ? 2 : 1;
  const auto count = static_cast<std::size_t>(std::ceil(count_within(half_deg, values, relief)));
  PerEye<std::vector<Dot>> dots;
  for (std::size_t i = 0; i < sets * count; ++i) {
    const Dot left = dots[left_eye].emplace_back(draw(i % sets == 1));
    const bool shared = rng.chance(std::abs(correlation));
    Dot& right = dots[right_eye].emplace_back(shared ? left : draw(left.on_target));
    if (shared && correlation < 0) right.sign *= -1;
  }
  return dots;
}

PerEye<std::vector<Dot>> dots_on_endless_plane(const LayerInput& input, const Relief& relief) {
  const Parameters& values = input.values;
  const double correlation = values.number("correlation");
  const std::string& polarity = values.text("polarity");
  const glm::dvec2 half_deg = half_reach_deg(input, relief);
  const ScatterRequest surround{.low_deg = -half_deg,
                                .high_deg = half_deg,
                                .per_deg2 = values.number("dots_per_deg2") * (1 + relief.steepest() / 2),
                                .shared = std::abs(correlation),
                                .is_reused = is_pattern_reused(input.layer)};
  const glm::dvec2 target_deg(values.number("target_x_deg"), values.number("target_y_deg"));
  ScatterRequest target = surround;
  target.low_deg = glm::max(surround.low_deg, target_deg - values.number("target_deg") / 2);
  target.high_deg = glm::min(surround.high_deg, target_deg + values.number("target_deg") / 2);

  PerEye<std::vector<Dot>> dots;
  for (const bool on_target : {false, true}) {
    const auto points = scatter_endlessly(on_target ? target : surround,
                                          pattern_rng(input).fork(on_target ? "target" : "surround"));
    for (const Eye eye : both_eyes) {
      const auto earlier = std::ssize(dots[eye]);
      for (const ScatteredPoint& point : points[eye]) {
        const bool reversed = eye == right_eye && point.in_both_eyes && correlation < 0;
        const double sign = sign_for(point.traits[0], polarity);
        dots[eye].push_back({point.at_deg, reversed ? -sign : sign, point.depth, on_target});
      }
      // Were either set always in front, overlaps along the target's edge would show it to one eye.
      std::ranges::inplace_merge(dots[eye], dots[eye].begin() + earlier, {}, &Dot::rank);
    }
  }
  return dots;
}

Placement place_random_dots(const LayerInput& input) {
  Placement placement = place_texture_in_fixed_aperture(input);
  const Relief relief(input.values);
  const glm::dvec2 half_field_deg = placement.apertures[left_eye].half_size_px / input.viewing.px_per_deg();
  if (relief.steepest() >= 1) {
    refuse("the horizontal disparity gradient is {:.2f}; keep it below 1", relief.steepest());
  }
  const bool has_sheet = input.values.has("sheet_deg");
  if (!has_sheet && input.values.has("sheet_height_deg")) refuse("sheet_height_deg needs sheet_deg");
  const glm::dvec2 half_deg = has_sheet ? half_sheet_deg(input.values) : half_reach_deg(input, relief);
  if (const double count = count_within(half_deg, input.values, relief); count > max_dots) {
    refuse("this needs {:.0f} dots and the limit is {:.0f}; lower dots_per_deg2", count, max_dots);
  }
  placement.demand_deg = relief.largest(half_field_deg);
  return placement;
}

PerEye<Paint> paint_random_dots(const LayerInput& input, const Placement& /*placement*/) {
  const Parameters& values = input.values;
  const Viewing& viewing = input.viewing;
  const Relief relief(values);
  const glm::dvec2 centre_deg(values.number("x_deg"), values.number("y_deg"));
  const glm::dvec2 target_deg(values.number("target_x_deg"), values.number("target_y_deg"));
  const double half_target_deg = values.number("target_deg") / 2;
  const bool round = values.text("target_shape") == "circle";
  const auto in_target = [&](glm::dvec2 at) {
    const glm::dvec2 from = at - target_deg;
    return (round ? glm::length(from) : std::max(std::abs(from.x), std::abs(from.y))) < half_target_deg;
  };
  const double vertical_deg = values.number("vertical_disparity_arcmin") / arcmin_per_deg;
  const auto radius_px =
      static_cast<float>(values.number("dot_arcmin") / arcmin_per_deg / 2 * viewing.px_per_deg());
  const auto dots =
      values.has("sheet_deg") ? dots_on_sheet(input, relief) : dots_on_endless_plane(input, relief);

  PerEye<std::vector<Disc>> discs;
  for (const Eye eye : both_eyes) {
    const double contrast = eye_contrast(values, eye);
    const glm::dvec2 target_shift(eye_share(eye) * relief.target, 0);
    for (const Dot& dot : dots[eye]) {
      if (dot.on_target ? !in_target(dot.at) : in_target(dot.at - target_shift)) continue;
      // Where a gradient crowds this eye's dots, drop just enough of them.
      if (dot.rank * (1 + relief.steepest() / 2) > 1 + eye_share(eye) * relief.gradient(dot.at)) continue;
      const glm::dvec2 shift = eye_share(eye) * glm::dvec2(relief.disparity(dot.at), vertical_deg);
      const glm::vec2 px(
          viewing.px_from_deg(centre_deg + dot.at + shift + (dot.on_target ? target_shift : glm::dvec2(0))));
      discs[eye].push_back(
          {px.x, px.y, radius_px, static_cast<float>(input.background * (1 + contrast * dot.sign))});
    }
  }
  return {std::move(discs[left_eye]), std::move(discs[right_eye])};
}

// Version 1 always had a sheet, just large enough for the disparities.
Values sheet_of_version_1(const LayerInput& input) {
  const glm::dvec2 size_deg = 2.0 * half_reach_deg(input, Relief(input.values));
  return {{"sheet_deg", size_deg.x}, {"sheet_height_deg", size_deg.y}};
}

}  // namespace

LayerType random_dots_layer() {
  using P = Parameter;
  return {
      .name = "random_dots",
      .version = 2,
      .summary =
          "A random-dot stereogram with a target patch, a slant or a corrugation. Its aperture stays put and "
          "each eye's density is uniform, so one eye alone learns nothing.",
      .parameters =
          ParameterTable{
              P::number("dots_per_deg2", 30.0, 0.01, 1e4, "density").always_reported(),
              P::number("dot_arcmin", 6.0, 0.1, 600, "diameter").always_reported(),
              P::choice("polarity", "both", {"both", "bright", "dark"}, "against the background"),
              P::number("correlation", 1.0, -1, 1,
                        "proportion of dots in both eyes; negative reverses their polarity"),
              P::number("target_deg", 0.0, 0, 180, "width of the target patch; 0 for none"),
              P::choice("target_shape", "square", {"square", "circle"}, "its shape"),
              P::number("target_x_deg", 0.0, -90, 90, "its position in the field"),
              P::number("target_y_deg", 0.0, -90, 90, "its position in the field"),
              P::number("target_disparity_arcmin", 0.0, -600, 600,
                        "relative to its surround; positive is near"),
              P::number("slant_x_arcmin_per_deg", 0.0, -60, 60, "positive brings the right side nearer"),
              P::number("slant_y_arcmin_per_deg", 0.0, -60, 60, "positive brings the top nearer"),
              P::number("corrugation_arcmin", 0.0, -600, 600, "amplitude of a sine wave in disparity"),
              P::number("corrugation_cpd", 0.5, 0, 30, "its frequency"),
              P::number("corrugation_orientation_deg", 90.0, -1e9, 1e9,
                        "of its ridges, clockwise from upright"),
              P::number("corrugation_phase_deg", 0.0, -1e9, 1e9, "its phase"),
              P::number("sheet_deg", P::unset, 0.01, 1e4,
                        "scatters a fixed number of dots over this width; by default the pattern has no end"),
              P::number("sheet_height_deg", P::unset, 0.01, 1e4, "and this height, if it is not square"),
          } +
          texture_parameters(1) + pattern_parameters(),
      .kind = LayerKind::texture,
      .fusion = flat_fusion,
      .place = place_random_dots,
      .paint = paint_random_dots,
      .facts = flat_facts,
      .frames_per_picture = frames_per_pattern,
      .pictures_hz = patterns_hz,
      .revision = Revision{.affects = [](const Layer&, const Assets&) { return true; },
                           .earlier_settings = sheet_of_version_1},
      .example = [](double deg) {
        return Values{{"field_deg", deg},
                      {"target_deg", deg / 2},
                      {"target_disparity_arcmin", 8.0},
                      {"refresh_frames", 1.0}};
      }};
}

}  // namespace panum
