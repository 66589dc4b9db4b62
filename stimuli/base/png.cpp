#include "stimuli/base/png.hpp"

#include <png.h>

#include <algorithm>
#include <cmath>

#include "stimuli/base/error.hpp"

namespace panum {
namespace {

constexpr unsigned max_side_px = 8192;

struct Reading : png_image {
  explicit Reading(const Asset& file) : png_image{} {
    version = PNG_IMAGE_VERSION;
    if (png_image_begin_read_from_memory(this, file.bytes.data(), file.bytes.size()) == 0) {
      refuse("{} is not a readable PNG image: {}", file.name, message);
    }
    if (width > max_side_px || height > max_side_px) {
      png_image_free(this);
      refuse("{} is {} x {} pixels; the limit is {} each way", file.name, width, height, max_side_px);
    }
  }
  ~Reading() { png_image_free(this); }
  Reading(const Reading&) = delete;
  Reading& operator=(const Reading&) = delete;
};

}  // namespace

glm::ivec2 png_size(const Asset& file) {
  const Reading image(file);
  return {image.width, image.height};
}

std::vector<glm::vec2> decode_png(const Asset& file) {
  Reading image(file);
  image.format = PNG_FORMAT_LINEAR_Y_ALPHA;
  std::vector<std::uint16_t> samples(std::size_t{2} * image.width * image.height);
  if (png_image_finish_read(&image, nullptr, samples.data(), 0, nullptr) == 0) {
    refuse("{} is damaged: {}", file.name, image.message);
  }
  std::vector<glm::vec2> pixels(samples.size() / 2);
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    pixels[i] = glm::vec2(samples[2 * i], samples[2 * i + 1]) / 65535.0F;
  }
  return pixels;
}

std::string encode_png(glm::ivec2 size, std::span<const std::uint8_t> samples) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<unsigned>(size.x);
  image.height = static_cast<unsigned>(size.y);
  image.format = samples.size() == std::size_t{image.width} * image.height ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB;
  image.flags = PNG_IMAGE_FLAG_FAST;
  png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(length, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &length, 0, samples.data(), 0, nullptr) == 0) {
    fail("cannot make a PNG image: {}", image.message);
  }
  bytes.resize(length);
  return bytes;
}

std::uint8_t srgb_level(float luminance) {
  const float light = std::clamp(luminance, 0.0F, 1.0F);
  const float encoded = light < 0.0031308F ? 12.92F * light : 1.055F * std::pow(light, 1 / 2.4F) - 0.055F;
  return static_cast<std::uint8_t>(std::lround(255 * encoded));
}

}  // namespace panum
