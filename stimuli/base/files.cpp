#include "stimuli/base/files.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>

#include "stimuli/base/error.hpp"
#include "stimuli/base/random.hpp"

namespace panum {

std::string read_file(const std::filesystem::path& path, std::size_t limit_bytes) {
  std::error_code error;
  const auto size = std::filesystem::file_size(path, error);
  if (error) refuse("cannot read {}: {}", path.string(), error.message());
  if (size > limit_bytes) {
    refuse("{} has {} bytes; the limit for this kind of file is {} MB", path.string(), size,
           limit_bytes / megabyte);
  }
  std::string bytes(size, '\0');
  std::ifstream in(path, std::ios::binary);
  if (!in.read(bytes.data(), static_cast<std::streamsize>(size))) {
    refuse("cannot read {}: {}", path.string(), std::strerror(errno));
  }
  return bytes;
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path());
  const std::filesystem::path partial = path.string() + "." + hex(fresh_seed()) + ".part";
  std::ofstream out(partial, std::ios::binary);
  out.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  out.close();
  if (!out) {
    const std::string reason = std::strerror(errno);
    std::error_code ignored;
    std::filesystem::remove(partial, ignored);
    fail("cannot write {}: {}", path.string(), reason);
  }
  std::filesystem::rename(partial, path);
}

void require_new(const std::filesystem::path& path, bool overwrite) {
  if (!overwrite && std::filesystem::exists(path)) {
    refuse("{} already exists; choose another name, or add --overwrite", path.string());
  }
}

ScratchFolder::ScratchFolder(const std::filesystem::path& parent)
    : path_(parent / ("panum-" + hex(fresh_seed()) + ".part")) {
  std::filesystem::create_directories(path_);
  std::filesystem::permissions(path_, std::filesystem::perms::owner_all);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace panum
