#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace panum {

inline constexpr std::size_t megabyte = 1'000'000;

/// The whole file. One that is missing or above `limit_bytes` is refused unread.
std::string read_file(const std::filesystem::path& path, std::size_t limit_bytes);

/// Writes beside `path` and renames, so that nobody sees half a file. Makes the folder if need be.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Refuses a path that exists, unless the user asked to overwrite it.
void require_new(const std::filesystem::path& path, bool overwrite);

/// A new folder within `parent`, removed with all that it holds when this ends.
class ScratchFolder {
 public:
  explicit ScratchFolder(const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace panum
