#pragma once

#include "stimuli/base/io/png.hpp"

namespace panum {

inline bool is_jpeg(const Asset& file) { return file.bytes.starts_with("\xff\xd8\xff"); }

/// Both turn the picture upright, as its camera recorded, and refuse one that is damaged or past the size
/// limit.
glm::ivec2 jpeg_size(const Asset& file);
/// As `decode_png`. Any JPEG is taken as sRGB.
std::vector<glm::vec2> decode_jpeg(const Asset& file, std::optional<int> channel = {});

}  // namespace panum
