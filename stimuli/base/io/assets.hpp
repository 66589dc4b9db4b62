#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "stimuli/base/random.hpp"

namespace panum {

struct Asset {
  std::string name;
  std::string bytes;
  Seed hash = 0;

  static std::shared_ptr<const Asset> make(std::string_view name, std::string bytes);
};
using AssetPointer = std::shared_ptr<const Asset>;

/// The files that an experiment or a rig names, each read once, from a folder or from a database. Whatever
/// has been asked for is stored with the session. Safe to share between threads.
class Assets {
 public:
  using Source = std::function<std::string(const std::string& name)>;

  /// Holds nothing, and refuses every name.
  Assets();
  explicit Assets(Source source) : source_(std::move(source)) {}
  static std::shared_ptr<Assets> in_folder(const std::filesystem::path& folder);

  AssetPointer get(const std::string& name) const;
  std::map<std::string, AssetPointer> used() const;
  /// Refuses any further file, which would be missing from what has been stored.
  void seal() const;

 private:
  Source source_;
  mutable std::mutex mutex_;
  mutable bool sealed_ = false;
  mutable std::map<std::string, AssetPointer> used_;
};

}  // namespace panum
