#pragma once

#include <filesystem>

namespace panum {

/// Keeps every other Panum from writing to a file, which it makes if need be. It ends with the process,
/// however that ends, so there is never a stale lock to clear.
class WriterLock {
 public:
  explicit WriterLock(const std::filesystem::path& path);
  ~WriterLock();
  WriterLock(const WriterLock&) = delete;
  WriterLock& operator=(const WriterLock&) = delete;

  /// True also if that cannot be told.
  static bool is_held(const std::filesystem::path& path);

 private:
  int descriptor_;
};

}  // namespace panum
