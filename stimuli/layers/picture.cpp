#include "stimuli/layers/picture.hpp"

#include <tbb/parallel_for.h>

#include <glm/common.hpp>

#include "stimuli/base/io/jpeg.hpp"
#include "stimuli/base/kept.hpp"

namespace panum {
namespace {

// Resamples each row to `length` with a tent filter, and transposes.
std::vector<glm::vec2> resample(const std::vector<glm::vec2>& pixels, int old_length, int length) {
  const auto rows = std::ssize(pixels) / old_length;
  const double step = static_cast<double>(old_length) / length;
  const double reach = std::max(1.0, step);
  std::vector<glm::vec2> turned;
  turned.reserve(static_cast<std::size_t>(rows * length));
  for (int x = 0; x < length; ++x) {
    const double centre = (x + 0.5) * step - 0.5;
    for (std::ptrdiff_t row = 0; row < rows; ++row) {
      glm::vec2 sum(0);
      float total = 0;
      for (int i = std::max(0, static_cast<int>(centre - reach)); i < old_length && i < centre + reach; ++i) {
        const auto weight = static_cast<float>(std::max(0.0, reach - std::abs(i - centre)));
        sum += weight * *(pixels.begin() + row * old_length + i);
        total += weight;
      }
      turned.push_back(sum / total);
    }
  }
  return turned;
}

Picture read_picture(const Asset& file, glm::ivec2 size, std::optional<int> channel) {
  const glm::ivec2 original = picture_size(file);
  std::vector<glm::vec2> pixels = is_jpeg(file) ? decode_jpeg(file, channel) : decode_png(file, channel);
  if (size != original) pixels = resample(resample(pixels, original.x, size.x), original.y, size.y);
  const auto luminances = std::make_shared<std::vector<float>>();
  const auto opacities = std::make_shared<std::vector<float>>();
  Range range{1, 0};
  glm::dvec3 sums(0);  // of weight, light and its square
  for (const glm::vec2& pixel : pixels) {
    const double light = luminances->emplace_back(pixel.y > 0 ? pixel.x / pixel.y : 0);
    sums += double{opacities->emplace_back(pixel.y)} * glm::dvec3(1, light, square(light));
    if (pixel.y > 0) range = {std::min(range.low, light), std::max(range.high, light)};
  }
  sums /= std::max(sums.x, 1e-9);
  const bool is_opaque = std::ranges::count(*opacities, 1.0F) == std::ssize(pixels);
  return {.bitmap = {.area = {0, 0, size.x, size.y},
                     .luminances = luminances,
                     .opacities = is_opaque ? nullptr : opacities},
          .mean = sums.y,
          .sd = std::sqrt(std::max(0.0, sums.z - square(sums.y))),
          .range = {std::min(range.low, range.high), range.high}};
}

// Keys' (1981) cubic, for the four pixels about a point that is this far past the second. It puts a picture
// exactly where it is asked, and blurs it far less than a linear one.
std::array<float, 4> cubic_weights(float past) {
  const float rest = 1 - past;
  return {-0.5F * past * rest * rest, rest * (1 + past - 1.5F * past * past),
          past * (1 + rest - 1.5F * rest * rest), -0.5F * rest * past * past};
}

// Light times opacity, and opacity.
glm::vec2 sample(const Bitmap& bitmap, glm::dvec2 at_px) {
  const glm::ivec2 first = glm::ivec2(glm::floor(at_px)) - 1;
  const std::array across = cubic_weights(static_cast<float>(glm::fract(at_px.x)));
  const std::array down = cubic_weights(static_cast<float>(glm::fract(at_px.y)));
  const Rect reached = Rect{first.x, first.y, first.x + 4, first.y + 4}.within(bitmap.area);
  glm::vec2 sum(0);
  for (int y = reached.y0; y < reached.y1; ++y) {
    for (int x = reached.x0; x < reached.x1; ++x) {
      const auto at = static_cast<std::size_t>(bitmap.area.index(x, y));
      const float weight =
          down[static_cast<std::size_t>(y - first.y)] * across[static_cast<std::size_t>(x - first.x)];
      sum +=
          weight * (bitmap.opacities ? (*bitmap.opacities)[at] : 1) * glm::vec2((*bitmap.luminances)[at], 1);
    }
  }
  return sum;
}

}  // namespace

glm::ivec2 picture_size(const Asset& file) { return is_jpeg(file) ? jpeg_size(file) : png_facts(file).size; }

Picture picture_of(const Asset& file, glm::ivec2 size_px, std::optional<int> channel) {
  static Kept<std::tuple<Seed, int, int, int>, Picture> kept(30'000'000);
  return kept.get({file.hash, size_px.x, size_px.y, channel.value_or(-1)},
                  Rect{0, 0, size_px.x, size_px.y}.area(),
                  [&] { return read_picture(file, size_px, channel); });
}

Bitmap moved(const Picture& picture, glm::dvec2 centre_px, double angle_rad, const Rect& area) {
  const Bitmap& source = picture.bitmap;
  const glm::dvec2 source_centre_px = glm::dvec2(source.area.x1 - 1, source.area.y1 - 1) / 2.0;
  const glm::dvec2 along(std::cos(angle_rad), std::sin(angle_rad));
  const auto luminances = std::make_shared<std::vector<float>>(area.area());
  const auto opacities = std::make_shared<std::vector<float>>(area.area());
  const glm::vec2 range(picture.range.low, picture.range.high);
  tbb::parallel_for(area.y0, std::max(area.y0, area.y1), [&](int y) {
    for (int x = area.x0; x < area.x1; ++x) {
      const glm::dvec2 from = glm::dvec2(x, y) - centre_px;
      const glm::dvec2 unturned(from.x * along.x + from.y * along.y, from.y * along.x - from.x * along.y);
      const glm::vec2 pixel = sample(source, source_centre_px + unturned);
      if (pixel.y <= 0) continue;
      const auto at = static_cast<std::size_t>(area.index(x, y));
      // The cubic overshoots at sharp edges.
      (*luminances)[at] = std::clamp(pixel.x / pixel.y, range.x, range.y);
      (*opacities)[at] = std::min(pixel.y, 1.0F);
    }
  });
  return {.area = area, .luminances = luminances, .opacities = opacities};
}

}  // namespace panum
