// The user's own pictures.
#include <glm/common.hpp>

#include "stimuli/base/io/jpeg.hpp"
#include "stimuli/layers/common.hpp"
#include "stimuli/layers/picture.hpp"

namespace panum {
namespace {

AssetPointer file_for(const LayerInput& input, Eye eye) {
  return input.assets.get(
      input.values.text(eye == right_eye && input.values.has("right_file") ? "right_file" : "file"));
}

glm::ivec2 shown_size(const LayerInput& input) {
  const glm::ivec2 size = picture_size(*file_for(input, left_eye));
  if (size != picture_size(*file_for(input, right_eye))) {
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

// Its pixels then fall between the screen's. The two eyes' move by equal and opposite amounts from whole
// pixels, so resampling blurs both alike.
bool is_resampled(const Parameters& values) {
  return values.number("orientation_deg") != 0 || values.number("disparity_arcmin") != 0 ||
         values.number("vertical_disparity_arcmin") != 0;
}

// Mean and contrast are those of luminance, and a coloured picture's three channels change alike.
void adjust_light(const LayerInput& input, Eye eye, glm::ivec2 size, Placement& placement) {
  const Parameters& values = input.values;
  if (!values.has("mean") && !values.has("rms_contrast") && values.number("contrast") == 1) return;
  const AssetPointer file = file_for(input, eye);
  const Picture grey = picture_of(*file, size, std::nullopt);
  const double mean = values.number_or("mean", grey.mean);
  if (grey.mean == 0 || (values.has("rms_contrast") && grey.sd < 1e-4 * grey.mean)) {
    refuse("{} is all one shade, so it has no contrast to set", file->name);
  }
  const double matching =
      values.has("rms_contrast") ? values.number("rms_contrast") * mean / grey.sd : mean / grey.mean;
  const double gain = values.number("contrast") * matching;
  placement.tints[eye] = {.gain = Rgb(gain), .offset = Rgb(mean - gain * grey.mean)};
  Range& range = placement.luminances[eye] = grey.range;
  for (int channel = 0; values.flag("colour") && channel < 3; ++channel) {
    const Range its = picture_of(*file, size, channel).range;
    range = {std::min(range.low, its.low), std::max(range.high, its.high)};
  }
}

Placement place_image(const LayerInput& input) {
  const glm::ivec2 size = shown_size(input);
  const glm::dvec2 centre_px = glm::dvec2(corner_px(input, size)) + glm::dvec2(size - 1) / 2.0;
  Placement placement = place_flat(input, {});
  const glm::dvec2 disparity_px =
      placement.apertures[left_eye].centre_px - placement.apertures[right_eye].centre_px;
  for (const Eye eye : both_eyes) {
    placement.apertures[eye] = {centre_px + eye_share(eye) * disparity_px, glm::dvec2(size) / 2.0};
    adjust_light(input, eye, size, placement);
  }
  shape_apertures(input, placement);
  const double angle = radians(input.values.number("orientation_deg"));
  const glm::dvec2 along = glm::abs(glm::dvec2(std::cos(angle), std::sin(angle)));
  for (Aperture& aperture : placement.apertures) {
    if (!aperture.round && angle != 0) {
      if (aperture.edge_px > 0) {
        refuse("a turned picture can have a soft edge only with aperture = \"circle\"");
      }
      aperture.half_size_px =
          aperture.half_size_px.x * along + aperture.half_size_px.y * glm::dvec2(along.y, along.x);
    }
    // A fade ends at the picture's border, and a plain rectangle keeps every pixel whole.
    const double spare_px = is_resampled(input.values) ? 2 : 0.5;
    aperture.half_size_px +=
        aperture.round || aperture.edge_px > 0 ? 0.5 - aperture.half_edge_px() : spare_px;
  }
  return placement;
}

Bitmap bitmap_for(const LayerInput& input, const Aperture& aperture, Eye eye) {
  const glm::ivec2 size = shown_size(input);
  Picture picture =
      picture_of(*file_for(input, eye), size, input.values.flag("colour") ? input.channel : std::nullopt);
  if (is_resampled(input.values)) {
    return moved(picture, aperture.centre_px, radians(input.values.number("orientation_deg")),
                 aperture.bounds().within(input.viewing.screen()));
  }
  const glm::ivec2 corner = corner_px(input, size);
  picture.bitmap.area = {corner.x, corner.y, corner.x + size.x, corner.y + size.y};
  return picture.bitmap;
}

PerEye<Paint> paint_image(const LayerInput& input, const Placement& placement) {
  return {bitmap_for(input, placement.apertures[left_eye], left_eye),
          bitmap_for(input, placement.apertures[right_eye], right_eye)};
}

bool image_has_own_colours(const Layer& layer) {
  return layer.live.contains("colour") || layer.values.flag("colour");
}

bool has_encoded_greys(const Layer& layer, const Assets& assets) {
  return std::ranges::any_of(layer.files(), [&](const auto& file) {
    const AssetPointer picture = assets.get(file.second);
    return is_jpeg(*picture) || png_facts(*picture).has_encoded_greys;
  });
}

}  // namespace

LayerType image_layer() {
  using P = Parameter;
  return {.name = "image",
          .version = 2,
          .summary =
              "Your own PNG or JPEG pictures. Unless a file states its encoding, 8 bits are read as sRGB and "
              "16 as linear. "
              "x_deg and y_deg go to the nearest pixel.",
          .parameters =
              ParameterTable{
                  P::file("file", P::required, "for the left eye, or for both"),
                  P::file("right_file", P::unset, "for the right eye"),
                  P::number("width_deg", P::unset, 0.05, 180,
                            "rescales both pictures; by default they are shown pixel for pixel"),
                  P::flag("colour", false, "false shows only their luminance"),
                  P::number("orientation_deg", 0.0, -1e9, 1e9, "turns them clockwise"),
                  P::number("mean", P::unset, 0, 1, "scales each to this mean luminance"),
                  P::number("rms_contrast", P::unset, 0, 10,
                            "stretches each about its mean, to this SD over the mean"),
                  P::number("contrast", 1.0, -100, 100,
                            "then scales the differences from the mean; negative reverses them"),
              } +
              aperture_parameters() + flat_parameters(),
          .kind = LayerKind::texture,
          .fusion = flat_fusion,
          .place = place_image,
          .paint = paint_image,
          .has_own_colours = image_has_own_colours,
          .revision = Revision{.affects = has_encoded_greys, .fault = "it merged a picture's dark greys"},
          .example = [](double deg) { return Values{{"file", "example.png"}, {"width_deg", deg}}; }};
}

}  // namespace panum
