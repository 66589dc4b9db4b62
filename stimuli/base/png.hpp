#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <span>
#include <string>
#include <vector>

#include "stimuli/base/assets.hpp"

namespace panum {

/// Reads only the header, and refuses an image past the size limit.
glm::ivec2 png_size(const Asset& file);

/// Linear luminance times opacity, and opacity, for each pixel. A file that does not state its encoding is
/// taken as sRGB if it has 8 bits, and as linear if it has 16.
std::vector<glm::vec2> decode_png(const Asset& file);

/// 8-bit sRGB with 1 (grey) or 3 channels.
std::string encode_png(glm::ivec2 size, std::span<const std::uint8_t> samples);
std::uint8_t srgb_level(float luminance);

}  // namespace panum
