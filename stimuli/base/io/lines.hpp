#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct gzFile_s;

namespace panum {

/// A text file of any length, plain or gzipped, one line at a time. Lines may end in LF, CR LF or CR.
class LineReader {
 public:
  explicit LineReader(const std::filesystem::path& path);

  /// Valid until the next call. Refuses a file that is not text.
  std::optional<std::string_view> next();
  /// Of the last line given, from 1.
  [[nodiscard]] std::size_t number() const { return number_; }
  /// Whether the last line given had no end, as when its writer was stopped.
  [[nodiscard]] bool may_be_cut() const { return may_be_cut_; }
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  bool read_more();

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
  std::size_t start_ = 0, number_ = 0, bytes_ = 0;
  bool after_return_ = false, may_be_cut_ = false;
};

}  // namespace panum
