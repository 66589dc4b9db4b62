// The user's own pictures. Their disparity is in the files: shifting a finished image would blur one eye.
#include <memory>

#include "stimuli/base/io/png.hpp"
#include "stimuli/layers/common.hpp"

namespace panum {
namespace {

AssetPointer file_for(const LayerInput& input, Eye eye) {
  return input.assets.get(
      input.values.text(eye == right_eye && input.values.has("right_file") ? "right_file" : "file"));
}

glm::ivec2 shown_size(const LayerInput& input) {
  const glm::ivec2 size = png_facts(*file_for(input, left_eye)).size;
  if (size != png_facts(*file_for(input, right_eye)).size) {
    refuse("file and right_file must be the same size");
  }
  if (!input.values.has("width_deg")) return size;
  const double scale = input.values.number("width_deg") * input.viewing.px_per_deg() / size.x;
  return {std::max(1L, std::lround(size.x * scale)), std::max(1L, std::lround(size.y * scale))};
}

glm::ivec2 corner_px(const LayerInput& input, glm::ivec2 size) {
  const glm::dvec2 centre =
      input.viewing.px_from_deg({input.values.number("x_deg"), input.values.number("y_deg")});
  return {std::floor(centre.x - size.x / 2.0 + 1), std::floor(centre.y - size.y / 2.0 + 1)};
}

Placement place(const LayerInput& input) {
  const glm::ivec2 size = shown_size(input);
  Placement placement;
  placement.apertures.fill(
      {glm::dvec2(corner_px(input, size)) + glm::dvec2(size - 1) / 2.0, glm::dvec2(size) / 2.0});
  shape_apertures(input, placement);
  // A fade ends at the picture's border, and a plain rectangle keeps every pixel whole.
  for (Aperture& aperture : placement.apertures) {
    aperture.half_size_px += aperture.round || aperture.edge_px > 0 ? 0.5 - aperture.half_edge_px() : 0.5;
  }
  return placement;
}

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

Shading shading(const LayerInput& input, Eye eye) {
  const AssetPointer file = file_for(input, eye);
  const glm::ivec2 original = png_facts(*file).size;
  const glm::ivec2 size = shown_size(input);
  auto pixels = std::make_shared<std::vector<glm::vec2>>(decode_png(*file));
  if (size != original) *pixels = resample(resample(*pixels, original.x, size.x), original.y, size.y);
  const glm::ivec2 corner = corner_px(input, size);
  const Rect area{corner.x, corner.y, corner.x + size.x, corner.y + size.y};
  const auto strength = static_cast<float>(input.values.number("opacity"));
  return [pixels, area, strength](int x, int y, std::span<float> luminance, std::span<float> opacity) {
    for (std::size_t i = 0; i < luminance.size(); ++i, ++x) {
      const glm::vec2 pixel =
          area.contains({x, y, x + 1, y + 1}) ? *(pixels->begin() + area.index(x, y)) : glm::vec2(0);
      luminance[i] = pixel.y > 0 ? pixel.x / pixel.y : 0;
      opacity[i] = pixel.y * strength;
    }
  };
}

PerEye<Paint> paint(const LayerInput& input, const Placement& /*placement*/) {
  Shading left = shading(input, left_eye);
  return {left, input.values.has("right_file") ? shading(input, right_eye) : left};
}

bool has_encoded_greys(const Layer& layer, const Assets& assets) {
  return std::ranges::any_of(
      layer.files(), [&](const auto& file) { return png_facts(*assets.get(file.second)).has_encoded_greys; });
}

}  // namespace

LayerType image_layer() {
  using P = Parameter;
  return {
      .name = "image",
      .version = 2,
      .summary =
          "Your own PNG pictures, as luminance. Unless a file states its encoding, 8 bits are read as sRGB "
          "and 16 as linear. Any disparity must be in the files.",
      .parameters =
          ParameterTable{
              P::file("file", P::required, "for the left eye, or for both"),
              P::file("right_file", P::unset, "for the right eye"),
              P::number("width_deg", P::unset, 0.05, 180,
                        "rescales both pictures; by default they are shown pixel for pixel"),
              P::number("opacity", 1.0, 0, 1, "below 1 the picture fades into what is behind it"),
              P::number("x_deg", 0.0, -90, 90, "position, to the nearest pixel"),
              P::number("y_deg", 0.0, -90, 90, "position, to the nearest pixel"),
          } +
          aperture_parameters() + eye_parameters(),
      .kind = LayerKind::texture,
      .fusion = flat_fusion,
      .place = place,
      .paint = paint,
      .revision = Revision{.affects = has_encoded_greys, .fault = "it merged a picture's dark greys"}};
}

}  // namespace panum
