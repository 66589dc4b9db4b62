#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <span>

#include "stimuli/base/platform/process.hpp"

namespace panum {

/// Writes a film through ffmpeg, in the format that the file's extension names. Both sides must be even.
class VideoFile {
 public:
  VideoFile(const std::filesystem::path& path, glm::ivec2 size_px, double frame_hz, bool overwrite);

  void add(std::span<const std::uint8_t> rgb) {
    encoder_.feed({reinterpret_cast<const char*>(rgb.data()), rgb.size()});
  }
  void finish() { encoder_.finish(); }

 private:
  Process encoder_;
};

}  // namespace panum
