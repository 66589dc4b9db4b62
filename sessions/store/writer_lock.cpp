// Linux: an open-file-description lock on the first byte, which SQLite's own locks never touch.
#include "sessions/store/writer_lock.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>

#include "stimuli/base/error.hpp"

namespace panum {

WriterLock::WriterLock(const std::filesystem::path& path) {
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  descriptor_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0) refuse("cannot write to {}: {}", path.string(), std::strerror(errno));
  struct flock first_byte {};
  first_byte.l_type = F_WRLCK;
  first_byte.l_len = 1;
  if (fcntl(descriptor_, F_OFD_SETLK, &first_byte) == 0) return;
  const int reason = errno;
  close(descriptor_);
  if (reason != EAGAIN && reason != EACCES) fail("cannot lock {}: {}", path.string(), std::strerror(reason));
  fail("another Panum is writing to {}; wait for it, or use another file and `panum merge` them later",
       path.string());
}

WriterLock::~WriterLock() { close(descriptor_); }

}  // namespace panum
