#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "stimuli/base/io/assets.hpp"

namespace panum {

struct PngFacts {
  glm::ivec2 size;
  /// Whether any grey between black and white is stored with a gamma, or in 8-bit colour.
  bool has_encoded_greys;
};
/// Decodes each file once, and refuses one that is damaged or past the size limit.
PngFacts png_facts(const Asset& file);

/// Linear light times opacity, and opacity, for each pixel: of one of red, green and blue, or else of
/// luminance. A file that does not state its encoding is taken as sRGB if it has 8 bits, and as linear if it
/// has 16.
std::vector<glm::vec2> decode_png(const Asset& file, std::optional<int> channel = {});

inline constexpr int max_picture_px = 8192;
double light_from_srgb(double level);
/// Rec. 709, taken about green so that a grey stays exact.
inline float luminance_of(float red, float green, float blue) {
  return green + 0.2126F * (red - green) + 0.0722F * (blue - green);
}

/// 8-bit sRGB with 1 (grey) or 3 channels.
std::string encode_png(glm::ivec2 size, std::span<const std::uint8_t> samples);
std::uint8_t srgb_level(float luminance);

}  // namespace panum
