// Band-pass Gaussian noise. Each eye's sub-pixel shift is a phase shift of the spectrum, which blurs nothing.
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>

#include <complex>
#include <memory>
#include <unsupported/Eigen/FFT>

#include "stimuli/base/kept.hpp"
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

// How much of each frequency the band lets through.
struct Band {
  struct Entry {
    int x, y;
    double gain;
  };
  std::vector<Entry> entries;
  double variance = 0;
};

Band work_out_band(const LayerInput& input, int size) {
  const Parameters& values = input.values;
  const double peak = values.number("frequency_cpd") * size / input.viewing.px_per_deg();
  const double sd_per_fwhm = 1 / std::sqrt(8 * std::numbers::ln2);
  const double octave_sd = values.number("bandwidth_octaves") * sd_per_fwhm;
  const double angle_sd = radians(values.number_or("orientation_bandwidth_deg", 1e9)) * sd_per_fwhm;
  const double angle = radians(values.number("orientation_deg"));
  const int reach = static_cast<int>(std::min((size - 1) / 2.0, peak * std::exp2(4 * octave_sd)));
  Band band;
  for (int y = 0; y <= reach; ++y) {
    for (int x = y == 0 ? 1 : -reach; x <= reach; ++x) {
      const double off_peak = square(std::log2((x * x + y * y) / square(peak)) / 2 / octave_sd) +
                              square(std::remainder(std::atan2(y, x) - angle, pi) / angle_sd);
      if (off_peak > 16) continue;
      const double gain = std::exp(-off_peak / 2);
      band.variance += square(gain);
      band.entries.push_back({x, y, gain});
    }
  }
  if (band.entries.empty()) {
    refuse("no frequency in this band fits the field; widen field_deg or the bandwidths");
  }
  return band;
}

// The same components for any `rng`, scaled so that the expected variance of the noise is 1.
std::vector<Component> spectrum(const LayerInput& input, int size, Rng rng) {
  const Parameters& values = input.values;
  const std::array<double, 6> shape{
      values.number("frequency_cpd"),   values.number("bandwidth_octaves"),
      values.number("orientation_deg"), values.number_or("orientation_bandwidth_deg", 0),
      input.viewing.px_per_deg(),       static_cast<double>(size)};
  const auto most = static_cast<std::size_t>(square(size) / 2);
  const auto draw = [&] {
    static Kept<std::array<double, 6>, std::shared_ptr<const Band>> bands(10'000'000);
    const auto band =
        bands.get(shape, most, [&] { return std::make_shared<const Band>(work_out_band(input, size)); });
    const auto sd = static_cast<float>(std::sqrt(band->variance));
    std::vector<Component> components;
    components.reserve(band->entries.size());
    for (const auto& [x, y, gain] : band->entries) {
      const double magnitude = gain * std::sqrt(-2 * std::log(rng.uniform()));
      components.push_back({x, y, Complex(std::polar(magnitude, 2 * pi * rng.uniform())) / sd});
    }
    return components;
  };
  static Kept<std::pair<Seed, std::array<double, 6>>, std::vector<Component>> spectra(10'000'000);
  return is_pattern_reused(input.layer) ? spectra.get({rng.seed(), shape}, most, draw) : draw();
}

void transform(const Complex* frequencies, Complex* places, int size) {
  thread_local Eigen::FFT<float> fft({}, Eigen::FFT<float>::Unscaled);
  fft.inv(places, frequencies, size);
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
  tbb::parallel_for(0, rows, [&](int y) {
    const Eigen::VectorXcf row = field.col(y);
    transform(row.data(), field.col(y).data(), size);
  });
  const auto pixels = std::make_shared<std::vector<float>>(area.area());
  const auto background = static_cast<float>(input.background);
  const float per_sd = background * static_cast<float>(eye_contrast(input.values, eye)) / clip_sds;
  // Columns are gathered sixteen at a time, which is a cache line of each row.
  constexpr int batch = 16;
  tbb::parallel_for(0, (area.width() + batch - 1) / batch, [&](int number) {
    const int first = number * batch;
    const int count = std::min(batch, area.width() - first);
    Eigen::MatrixXcf columns(size, count);
    Eigen::VectorXcf in = Eigen::VectorXcf::Zero(size);
    for (int i = 0; i < count; ++i) {
      in.head(rows) = field.row(first + i);
      transform(in.data(), columns.col(i).data(), size);
    }
    for (int y = 0; y < area.height(); ++y) {
      float* row = pixels->data() + area.index(area.x0 + first, area.y0 + y);
      for (int i = 0; i < count; ++i) {
        row[i] = background + per_sd * std::clamp(columns(y, i).real(), -clip_sds, clip_sds);
      }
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

Placement place_noise(const LayerInput& input) {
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

PerEye<Paint> paint_noise(const LayerInput& input, const Placement& placement) {
  const int size = size_for(input, placement);
  const Rng rng = pattern_rng(input);
  const std::vector<Component> components = spectrum(input, size, rng.fork("left"));
  std::vector<Component> partner = components;
  if (const auto correlation = static_cast<float>(input.values.number("correlation")); correlation != 1) {
    const std::vector<Component> other = spectrum(input, size, rng.fork("right"));
    for (std::size_t i = 0; i < other.size(); ++i) {
      partner[i].amplitude =
          correlation * partner[i].amplitude + std::sqrt(1 - correlation * correlation) * other[i].amplitude;
    }
  }
  const PerEye<Aperture>& apertures = placement.apertures;
  const bool are_alike = input.values.number("correlation") == 1 &&
                         input.values.number("contrast_ratio") == 1 &&
                         apertures[left_eye].centre_px == apertures[right_eye].centre_px;
  PerEye<Paint> paints;
  tbb::parallel_invoke(
      [&] { paints[left_eye] = bitmap_of(input, apertures[left_eye], left_eye, components, size); },
      [&] {
        if (!are_alike) paints[right_eye] = bitmap_of(input, apertures[right_eye], right_eye, partner, size);
      });
  if (are_alike) paints[right_eye] = paints[left_eye];
  return paints;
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
      .place = place_noise,
      .paint = paint_noise,
      .facts = flat_facts,
      .frames_per_picture = frames_per_pattern,
      .pictures_hz = patterns_hz,
      .revision =
          Revision{.affects = [](const Layer& layer, const Assets&) { return outlasts_its_aperture(layer); },
                   .earlier_settings = [](const LayerInput&) { return Values{{"period", "aperture"}}; }},
      .example = [](double deg) {
        return Values{{"field_deg", deg}, {"disparity_arcmin", 5.0}, {"refresh_frames", 1.0}};
      }};
}

}  // namespace panum
