#include "sessions/showcase/layer_examples.hpp"

#include <tbb/parallel_for_each.h>

#include "engine/present/screen.hpp"
#include "sessions/exchange/pictures.hpp"
#include "stimuli/base/io/files.hpp"
#include "stimuli/base/io/png.hpp"
#include "stimuli/layers/layer_types.hpp"

namespace panum {
namespace {

// Rings that grow finer outwards.
std::string example_picture(const std::string& /*name*/) {
  constexpr int side = 512;
  std::vector<std::uint8_t> levels;
  levels.reserve(std::size_t{side} * side);
  for (int y = -side / 2; y < side / 2; ++y) {
    for (int x = -side / 2; x < side / 2; ++x) {
      levels.push_back(srgb_level(static_cast<float>(0.5 + 0.4 * std::cos((x * x + y * y) / 2000.0))));
    }
  }
  return encode_png({side, side}, levels);
}

// A 4K monitor, or one of the same size with fewer pixels.
Apparatus apparatus_with(int px_per_deg) {
  const std::string rig = fmt::format(
      "stereo = 'quad-buffered'\nresolution_px = [{}, {}]\nsize_mm = [697, 392]\ndistance_mm = "
      "624\nrefresh_hz = 120",
      64 * px_per_deg, 36 * px_per_deg);
  return {parse_rig(*Asset::make("example", rig), {}), 63, std::make_shared<Assets>(example_picture)};
}

Presentation example_of(const LayerType& type, double width_deg) {
  Layer layer(type);
  for (const auto& [name, value] : type.example != nullptr ? type.example(width_deg) : Values()) {
    const std::string text = to_text(value);
    text.starts_with('=') ? void(layer.live.emplace(name, text.substr(1))) : layer.values.set(name, value);
  }
  return {0.5, 1, {{"example", 1000, "", {layer}}}};
}

template <class Work>
double median_ms(Work work) {
  std::vector<double> lengths_ms;
  for (int frame = 0; frame < 15; ++frame) {
    const Microseconds start_us = now_us();
    work(frame);
    lengths_ms.push_back(static_cast<double>(now_us() - start_us) / 1000);
  }
  return median(lengths_ms);
}

}  // namespace

void write_layer_pictures(const std::filesystem::path& folder, bool overwrite) {
  const Apparatus apparatus = apparatus_with(28);
  for (const LayerType& type : layer_types()) require_new(folder / (type.name + ".png"), overwrite);
  for (const LayerType& type : layer_types()) {
    const Presentation shown = example_of(type, 5);
    write_file(folder / (type.name + ".png"), stereo_pair_png(*Renderer(shown, apparatus).seen_channels({})));
  }
}

std::vector<std::pair<std::string, double>> time_layers_ms(double width_deg) {
  constexpr int px_per_deg = 60;
  const Apparatus apparatus = apparatus_with(px_per_deg);
  PerEye<std::vector<float>> plain;
  plain.fill(std::vector<float>(static_cast<std::size_t>(square(width_deg * px_per_deg))));
  const auto fill = [&](int frame) {
    tbb::parallel_for_each(
        plain, [&](std::vector<float>& pixels) { std::ranges::fill(pixels, static_cast<float>(frame + 1)); });
  };
  std::vector<std::pair<std::string, double>> times_ms{{"fill", median_ms(fill)}};
  for (const LayerType& type : layer_types()) {
    const Presentation shown = example_of(type, width_deg);
    const Renderer renderer(shown, apparatus);
    Channels channels;
    times_ms.emplace_back(type.name, median_ms([&](int frame) { renderer.draw({0, frame}, channels); }));
  }
  return times_ms;
}

}  // namespace panum
