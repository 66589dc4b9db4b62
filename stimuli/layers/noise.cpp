// Band-pass Gaussian noise. Each eye's sub-pixel shift is a phase shift of the spectrum, which blurs nothing.
#include <tbb/parallel_for.h>

#include <complex>
#include <memory>
#include <unsupported/Eigen/FFT>

#include "stimuli/layers/common.hpp"

namespace panum {
namespace {

using Complex = std::complex<float>;
constexpr float clip_sds = 3;

struct Component {
  int x, y;  // cycles across the transform
  Complex amplitude;
};

// The smallest size at least `pixels` whose only factors are 2, 3 and 5.
int transform_size(int pixels) {
  for (int size = std::max(pixels, 8);; ++size) {
    int rest = size;
    for (const int factor : {2, 3, 5}) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest == 1) return size;
  }
}

// The same components for any `rng`, scaled so that the expected variance of the noise is 1.
std::vector<Component> spectrum(const LayerInput& input, int size, Rng rng) {
  const Parameters& values = input.values;
  const double peak = values.number("frequency_cpd") * size / input.viewing.px_per_deg();
  const double sd_per_fwhm = 1 / std::sqrt(8 * std::numbers::ln2);
  const double octave_sd = values.number("bandwidth_octaves") * sd_per_fwhm;
  const double angle_sd = radians(values.number_or("orientation_bandwidth_deg", 1e9)) * sd_per_fwhm;
  const double angle = radians(values.number("orientation_deg"));
  const int reach = static_cast<int>(std::min((size - 1) / 2.0, peak * std::exp2(4 * octave_sd)));
  std::vector<Component> components;
  double variance = 0;
  for (int y = 0; y <= reach; ++y) {
    for (int x = y == 0 ? 1 : -reach; x <= reach; ++x) {
      const double off_peak = square(std::log2((x * x + y * y) / square(peak)) / 2 / octave_sd) +
                              square(std::remainder(std::atan2(y, x) - angle, pi) / angle_sd);
      if (off_peak > 16) continue;
      const double gain = std::exp(-off_peak / 2);
      variance += square(gain);
      const double magnitude = gain * std::sqrt(-2 * std::log(rng.uniform()));
      components.push_back({x, y, Complex(std::polar(magnitude, 2 * pi * rng.uniform()))});
    }
  }
  if (components.empty()) {
    refuse("no frequency in this band fits the field; widen field_deg or the bandwidths");
  }
  for (Component& component : components) component.amplitude /= static_cast<float>(std::sqrt(variance));
  return components;
}

// Runs `count` inverse transforms. load(i, in) fills the input of each, which starts as zeros, and keep(i,
// out) takes its output.
template <class Load, class Keep>
void for_each_transform(int count, int size, Load load, Keep keep) {
  tbb::parallel_for(tbb::blocked_range(0, count, 64), [&](const auto& range) {
    thread_local Eigen::FFT<float> fft({}, Eigen::FFT<float>::Unscaled);
    Eigen::VectorXcf in = Eigen::VectorXcf::Zero(size);
    Eigen::VectorXcf out(size);
    for (int i = range.begin(); i < range.end(); ++i) {
      load(i, in);
      fft.inv(out.data(), in.data(), size);
      keep(i, out);
    }
  });
}

Bitmap bitmap_of(const LayerInput& input, const Aperture& aperture, Eye eye,
                 const std::vector<Component>& components, int size) {
  const Rect area = aperture.bounds();
  const glm::dvec2 turn = (glm::dvec2(area.x0, area.y0) - aperture.centre_px) * (2 * pi / size);
  const int rows = components.back().y + 1;
  Eigen::MatrixXcf field = Eigen::MatrixXcf::Zero(size, rows);
  for (const Component& c : components) {
    field((c.x + size) % size, c.y) = c.amplitude * Complex(std::polar(1.0, turn.x * c.x + turn.y * c.y));
  }
  for_each_transform(
      rows, size, [&](int y, Eigen::VectorXcf& in) { in = field.col(y); },
      [&](int y, const Eigen::VectorXcf& row) { field.col(y) = row; });
  const auto pixels = std::make_shared<std::vector<float>>(area.area());
  const auto background = static_cast<float>(input.background);
  const float per_sd = background * static_cast<float>(eye_contrast(input.values, eye)) / clip_sds;
  const auto load_column = [&](int x, Eigen::VectorXcf& in) { in.head(rows) = field.row(x); };
  for_each_transform(area.width(), size, load_column, [&](int x, const Eigen::VectorXcf& column) {
    for (int y = 0; y < area.height(); ++y) {
      *(pixels->begin() + area.index(area.x0 + x, area.y0 + y)) =
          background + per_sd * std::clamp(column[y].real(), -clip_sds, clip_sds);
    }
  });
  return {.area = area, .luminances = pixels};
}

// The transform's size is the noise's period, and another size makes another pattern.
int size_for(const LayerInput& input, const Placement& placement) {
  const Aperture& aperture = placement.apertures[left_eye];
  const double half_px = std::max(aperture.half_size_px.x, aperture.half_size_px.y) + aperture.half_edge_px();
  if (half_px > 4096) refuse("a noise field may be 8192 pixels across at most");
  const int aperture_px = static_cast<int>(2 * half_px) + 2;
  const bool spans_screen = input.values.has("period") ? input.values.text("period") == "screen"
                                                       : outlasts_its_aperture(input.layer);
  const int screen_px = std::max(input.viewing.width_px, input.viewing.height_px) + 3;
  return transform_size(std::max(aperture_px, spans_screen ? screen_px : 0));
}

Placement place(const LayerInput& input) {
  const Placement placement = place_texture(input);
  const double cycles =
      input.values.number("frequency_cpd") * size_for(input, placement) / input.viewing.px_per_deg();
  if (cycles < 1 || 2 * cycles >= size_for(input, placement)) {
    refuse(
        "frequency_cpd must give at least one cycle in the field, and be below half the rig's pixels per "
        "degree");
  }
  return placement;
}

PerEye<Paint> paint(const LayerInput& input, const Placement& placement) {
  const int size = size_for(input, placement);
  const Rng rng = pattern_rng(input);
  std::vector<Component> components = spectrum(input, size, rng.fork("left"));
  Bitmap left = bitmap_of(input, placement.apertures[left_eye], left_eye, components, size);
  if (const auto correlation = static_cast<float>(input.values.number("correlation")); correlation != 1) {
    const std::vector<Component> other = spectrum(input, size, rng.fork("right"));
    for (std::size_t i = 0; i < other.size(); ++i) {
      components[i].amplitude = correlation * components[i].amplitude +
                                std::sqrt(1 - correlation * correlation) * other[i].amplitude;
    }
  }
  return {std::move(left), bitmap_of(input, placement.apertures[right_eye], right_eye, components, size)};
}

}  // namespace

LayerType noise_layer() {
  using P = Parameter;
  return {
      .name = "noise",
      .version = 2,
      .summary =
          "Band-pass Gaussian noise, clipped at three SDs, so its RMS contrast is a third of `contrast`.",
      .parameters =
          ParameterTable{
              P::number("frequency_cpd", 2.0, 0.01, 200, "centre of the band").always_reported(),
              P::number("bandwidth_octaves", 1.0, 0.25, 20, "full width at half amplitude"),
              P::number("orientation_deg", 0.0, -1e9, 1e9,
                        "centre of the orientation band, clockwise from upright"),
              P::number("orientation_bandwidth_deg", P::unset, 5, 360,
                        "full width at half amplitude; by default all orientations"),
              P::number("correlation", 1.0, -1, 1, "between the two eyes' pixels"),
              P::choice(
                  "period", P::unset, {"aperture", "screen"},
                  "what the pattern is made to fill; the aperture is quicker, and is the default unless the "
                  "pattern has a number or the aperture changes"),
          } +
          texture_parameters(0.6) + pattern_parameters(),
      .kind = LayerKind::texture,
      .fusion = flat_fusion,
      .place = place,
      .paint = paint,
      .facts = flat_facts,
      .frames_per_picture = frames_per_pattern,
      .pictures_hz = patterns_hz,
      .revision =
          Revision{.affects = [](const Layer& layer, const Assets&) { return outlasts_its_aperture(layer); },
                   .earlier_settings =
                       [](const LayerInput&) {
                         return Values{{"period", "aperture"}};
                       }}};
}

}  // namespace panum
