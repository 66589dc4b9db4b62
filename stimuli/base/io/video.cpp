#include "stimuli/base/io/video.hpp"

#include <fmt/format.h>

#include "stimuli/base/io/files.hpp"

namespace panum {
namespace {

Launch encoder_for(const std::filesystem::path& path, glm::ivec2 size_px, double frame_hz, bool overwrite) {
  require_new(path, overwrite);
  std::vector<std::string> command = split_command(
      fmt::format("ffmpeg -loglevel error -y -f rawvideo -pix_fmt rgb24 -s {}x{} -r {} -i - -pix_fmt yuv420p",
                  size_px.x, size_px.y, frame_hz));
  command.push_back("file:" + path.string());
  return {command};
}

}  // namespace

VideoFile::VideoFile(const std::filesystem::path& path, glm::ivec2 size_px, double frame_hz, bool overwrite)
    : encoder_(encoder_for(path, size_px, frame_hz, overwrite), 600) {}

}  // namespace panum
