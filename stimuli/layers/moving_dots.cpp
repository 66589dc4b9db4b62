// A kinematogram for two eyes. Dots that leave the field come back at its other side, so that each eye's
// density stays uniform whatever the speeds and disparities.
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "stimuli/layers/common.hpp"
#include "stimuli/layers/dot_spacing.hpp"

namespace panum {
namespace {

constexpr double max_moving_dots = 2e6;
// The last four set the size of the field, which would carry the dots along as it changed.
constexpr std::array steady_keys{"speed_deg_per_s",     "direction_deg", "right_speed_deg_per_s",
                                 "right_direction_deg", "lifetime_ms",   "field_deg",
                                 "field_height_deg",    "edge_deg",      "dot_arcmin"};

enum class Match { correlated, anticorrelated, unmatched };

// Large enough that a dot is out of sight when it jumps.
glm::dvec2 field_deg(const LayerInput& input, const Placement& placement) {
  const Aperture& aperture = placement.apertures[left_eye];
  return 2.0 * (aperture.half_size_px + aperture.half_edge_px() + 1.0) / input.viewing.px_per_deg() +
         input.values.number("dot_arcmin") / arcmin_per_deg;
}

double count_in(glm::dvec2 size_deg, const Parameters& values) {
  return std::round(values.number("dots_per_deg2") * size_deg.x * size_deg.y);
}

glm::dvec2 towards(double angle_rad) { return {std::cos(angle_rad), std::sin(angle_rad)}; }

class Dots {
 public:
  Dots(const LayerInput& input, const Placement& placement)
      : time_s_(input.time_s),
        lifetime_s_(input.values.number_or("lifetime_ms", 0) / 1000),
        coherence_(input.values.number("coherence")),
        anticorrelated_(input.values.number("anticorrelated")),
        unmatched_(input.values.number("unmatched")),
        disparity_deg_(input.values.number("disparity_arcmin") / arcmin_per_deg),
        anticorrelated_disparity_deg_(input.values.number_or("anticorrelated_disparity_arcmin",
                                                             input.values.number("disparity_arcmin")) /
                                      arcmin_per_deg),
        noise_disparity_deg_(input.values.number("noise_disparity_arcmin") / arcmin_per_deg),
        vertical_deg_(input.values.number("vertical_disparity_arcmin") / arcmin_per_deg),
        polarity_(input.values.text("polarity")),
        size_deg_(field_deg(input, placement)),
        traits_(pattern_rng(input).fork("traits")),
        lives_{pattern_rng(input).fork("left"), pattern_rng(input).fork("right")} {
    const Parameters& values = input.values;
    const double speed = values.number("speed_deg_per_s");
    const double direction_deg = values.number("direction_deg");
    velocities_ = {speed * towards(radians(direction_deg)),
                   values.number_or("right_speed_deg_per_s", speed) *
                       towards(radians(values.number_or("right_direction_deg", direction_deg)))};
  }

  struct Dot {
    glm::dvec2 at_deg;  // from the layer's centre
    double sign;
  };

  /// Each attempt puts a dot that does not move at another place.
  [[nodiscard]] PerEye<Dot> at(std::size_t index, std::uint64_t attempt = 0) const {
    const Match match = match_of(index);
    const Rng::Block traits = traits_.block(index);
    PerEye<Dot> dots{};
    for (const Eye eye : both_eyes) {
      // An unmatched dot is another dot altogether in the right eye.
      const std::size_t own = match == Match::unmatched ? eye : left_eye;
      // Lives are staggered, so that the same share of the dots is replaced in each frame.
      const auto life =
          lifetime_s_ > 0
              ? static_cast<std::uint64_t>(std::llround(time_s_ / lifetime_s_ + Rng::unit(traits[own])))
              : attempt;
      const auto [x, y, direction, depth] = lives_[own].block(life << 32 | index);
      glm::dvec2 velocity = velocities_[eye];
      double disparity_deg = match == Match::anticorrelated ? anticorrelated_disparity_deg_ : disparity_deg_;
      if (!is_signal(index)) {
        velocity = glm::length(velocity) * towards(2 * pi * Rng::unit(direction));
        if (noise_disparity_deg_ > 0) disparity_deg = noise_disparity_deg_ * (2 * Rng::unit(depth) - 1);
      }
      const glm::dvec2 shift_deg =
          velocity * time_s_ + eye_share(eye) * glm::dvec2(disparity_deg, vertical_deg_);
      const glm::dvec2 share = glm::fract(glm::dvec2(Rng::unit(x), Rng::unit(y)) + shift_deg / size_deg_);
      const bool is_bright = polarity_ == "bright" || (polarity_ == "both" && traits[2 + own] % 2 == 0);
      const bool is_reversed = match == Match::anticorrelated && eye == right_eye;
      dots[eye] = {(share - 0.5) * size_deg_, is_bright != is_reversed ? 1.0 : -1.0};
    }
    return dots;
  }

 private:
  // Both of these deal their proportions evenly through the pile, and not by chance, which would add
  // variance.
  [[nodiscard]] bool is_signal(std::size_t index) const {
    const auto before = static_cast<double>(index);
    return std::round((before + 1) * coherence_) > std::round(before * coherence_);
  }
  [[nodiscard]] Match match_of(std::size_t index) const {
    const double place = glm::fract(static_cast<double>(index + 1) * std::numbers::phi);
    if (place < unmatched_) return Match::unmatched;
    return place < unmatched_ + anticorrelated_ ? Match::anticorrelated : Match::correlated;
  }

  double time_s_, lifetime_s_, coherence_, anticorrelated_, unmatched_;
  double disparity_deg_, anticorrelated_disparity_deg_, noise_disparity_deg_, vertical_deg_;
  std::string_view polarity_;
  glm::dvec2 size_deg_;
  Rng traits_;
  PerEye<Rng> lives_;
  PerEye<glm::dvec2> velocities_{};
};

PerEye<Dots::Dot> clear_of_others(const Dots& dots, std::size_t index, PerEye<DotSpacing>& eyes) {
  constexpr std::uint64_t most_attempts = 100'000;
  for (std::uint64_t attempt = 0; attempt < most_attempts; ++attempt) {
    const PerEye<Dots::Dot> dot = dots.at(index, attempt);
    if (!std::ranges::all_of(both_eyes, [&](Eye eye) { return eyes[eye].has_room_at(dot[eye].at_deg); })) {
      continue;
    }
    for (const Eye eye : both_eyes) eyes[eye].add(dot[eye].at_deg);
    return dot;
  }
  refuse("there is no room for the dots without overlap; lower dots_per_deg2");
}

bool has_motion(const Layer& layer) {
  const auto is_set = [&](const char* key) {
    return layer.live.contains(key) || layer.values.number_or(key, 0) != 0;
  };
  return is_set("speed_deg_per_s") || is_set("right_speed_deg_per_s") || is_set("lifetime_ms");
}

void check_spacing(const LayerInput& input) {
  // Dots placed at random jam at about 0.55, and sooner if they must be clear in both eyes.
  constexpr double most_coverage = 0.4;
  const auto follows_time = [&](const char* key) { return input.layer.follows_time(key); };
  constexpr std::array placing_keys{"disparity_arcmin",
                                    "vertical_disparity_arcmin",
                                    "anticorrelated_disparity_arcmin",
                                    "noise_disparity_arcmin",
                                    "anticorrelated",
                                    "unmatched",
                                    "coherence"};
  if (has_motion(input.layer) || std::ranges::any_of(placing_keys, follows_time)) {
    refuse("overlap = false is for dots that stand still, though they may be refreshed");
  }
  const double radius_deg = input.values.number("dot_arcmin") / arcmin_per_deg / 2;
  const double coverage = input.values.number("dots_per_deg2") * pi * square(radius_deg);
  if (coverage > most_coverage) {
    refuse("without overlap, dots can cover {} of the field, and these would cover {:.2f}", most_coverage,
           coverage);
  }
}

Placement place_moving_dots(const LayerInput& input) {
  const Parameters& values = input.values;
  for (const char* key : steady_keys) {
    if (input.layer.follows_time(key)) {
      refuse("{} cannot follow t, because each frame is worked out afresh from t; use a phase for each value",
             key);
    }
  }
  if (values.number("anticorrelated") + values.number("unmatched") > 1 + 1e-9) {
    refuse("anticorrelated and unmatched are proportions of the dots, and may add up to 1 at most");
  }
  if (!values.flag("overlap")) check_spacing(input);
  Placement placement = place_texture_in_fixed_aperture(input);
  if (const double count = count_in(field_deg(input, placement), values); count > max_moving_dots) {
    refuse("this needs {:.0f} dots and the limit is {:.0f}; lower dots_per_deg2", count, max_moving_dots);
  }
  return placement;
}

PerEye<Paint> paint_moving_dots(const LayerInput& input, const Placement& placement) {
  const Parameters& values = input.values;
  const Dots dots(input, placement);
  const glm::dvec2 centre_deg(values.number("x_deg"), values.number("y_deg"));
  const auto radius_px =
      static_cast<float>(values.number("dot_arcmin") / arcmin_per_deg / 2 * input.viewing.px_per_deg());
  const PerEye<double> contrasts{eye_contrast(values, left_eye), eye_contrast(values, right_eye)};
  const auto count = static_cast<std::size_t>(count_in(field_deg(input, placement), values));
  std::optional<PerEye<DotSpacing>> spacing;
  if (!values.flag("overlap")) {
    const DotSpacing empty(field_deg(input, placement), values.number("dot_arcmin") / arcmin_per_deg, count);
    spacing = {empty, empty};
  }
  PerEye<std::vector<Disc>> discs;
  for (std::size_t index = 0; index < count; ++index) {
    const PerEye<Dots::Dot> dot = spacing ? clear_of_others(dots, index, *spacing) : dots.at(index);
    for (const Eye eye : both_eyes) {
      const glm::vec2 px(input.viewing.px_from_deg(centre_deg + dot[eye].at_deg));
      discs[eye].push_back({px.x, px.y, radius_px,
                            static_cast<float>(input.background * (1 + contrasts[eye] * dot[eye].sign))});
    }
  }
  return {std::move(discs[left_eye]), std::move(discs[right_eye])};
}

int moving_dots_frames_per_picture(const Layer& layer) {
  return has_motion(layer) ? 1 : frames_per_pattern(layer);
}

std::optional<LayerSlip> slip_in_moving_dots(const Layer& layer, double frame_hz) {
  const Parameters& values = layer.values;
  const bool has_speed =
      values.number("speed_deg_per_s") != 0 || values.number_or("right_speed_deg_per_s", 0) != 0;
  if (!has_speed || values.number_or("lifetime_ms", 1e9) > 1010 / frame_hz) return std::nullopt;
  return LayerSlip{
      fmt::format("no dot outlives a frame of {:.1f} ms, so none is seen to move; raise lifetime_ms",
                  1000 / frame_hz),
      true};
}

}  // namespace

LayerType moving_dots_layer() {
  using P = Parameter;
  return {
      .name = "moving_dots",
      .version = 1,
      .summary =
          "Dots with a velocity in each eye, a coherence and a lifetime, in any mix of correlated, "
          "anticorrelated and "
          "unmatched. The aperture stays put.",
      .parameters =
          ParameterTable{
              P::number("dots_per_deg2", 5.0, 0.01, 1e4, "density").always_reported(),
              P::number("dot_arcmin", 6.0, 0.1, 600, "diameter").always_reported(),
              P::choice("polarity", "both", {"both", "bright", "dark"},
                        "against the background, in the left eye"),
              P::number("speed_deg_per_s", 0.0, -1000, 1000, "negative goes the other way").always_reported(),
              P::number("direction_deg", 0.0, -1e9, 1e9, "0 is rightwards, and 90 is upwards"),
              P::number("right_speed_deg_per_s", P::unset, -1000, 1000, "in the right eye, if it differs"),
              P::number("right_direction_deg", P::unset, -1e9, 1e9, "in the right eye, if it differs"),
              P::number("coherence", 1.0, 0, 1,
                        "the proportion of signal dots; each of the rest has its own direction"),
              P::number("noise_disparity_arcmin", 0.0, 0, 600,
                        "gives each of the rest its own disparity, up to this either way"),
              P::number("lifetime_ms", P::unset, 1, 3.6e6,
                        "after which a dot starts again elsewhere; by default never"),
              P::number("anticorrelated", 0.0, 0, 1, "the proportion with opposite polarity in the two eyes"),
              P::number("anticorrelated_disparity_arcmin", P::unset, -1800, 1800,
                        "theirs, if it is not disparity_arcmin"),
              P::number("unmatched", 0.0, 0, 1,
                        "the proportion that lie at unrelated places in the two eyes"),
              P::flag("overlap", true, "false keeps still dots clear of each other, in both eyes"),
          } +
          texture_parameters(1) + pattern_parameters(),
      .kind = LayerKind::texture,
      .fusion = flat_fusion,
      .place = place_moving_dots,
      .paint = paint_moving_dots,
      .facts = flat_facts,
      .frames_per_picture = moving_dots_frames_per_picture,
      .pictures_hz = patterns_hz,
      .slip = slip_in_moving_dots,
      .example = [](double deg) {
        return Values{
            {"field_deg", deg}, {"aperture", "circle"}, {"speed_deg_per_s", 2.0}, {"lifetime_ms", 100.0}};
      }};
}

}  // namespace panum
