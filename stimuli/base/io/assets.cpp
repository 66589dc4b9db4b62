#include "stimuli/base/io/assets.hpp"

#include "stimuli/base/error.hpp"
#include "stimuli/base/io/files.hpp"
#include "stimuli/base/text.hpp"

namespace panum {

AssetPointer Asset::make(std::string_view name, std::string bytes) {
  const Seed content_hash = panum::hash(bytes);
  return std::make_shared<const Asset>(Asset{as_utf8(name), std::move(bytes), content_hash});
}

Assets::Assets()
    : source_([](const std::string& name) -> std::string {
        refuse("the file \"{}\" is not available here", name);
      }) {}

std::shared_ptr<Assets> Assets::in_folder(const std::filesystem::path& folder) {
  return std::make_shared<Assets>(
      [folder](const std::string& name) { return read_file(folder / name, 200 * megabyte); });
}

AssetPointer Assets::get(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  if (const auto found = used_.find(name); found != used_.end()) return found->second;
  if (sealed_) {
    refuse(
        "the file \"{}\" did not come up when the trials were checked, so it was not stored; name it in a "
        "factor",
        name);
  }
  return used_.emplace(name, Asset::make(name, source_(name))).first->second;
}

std::map<std::string, AssetPointer> Assets::used() const {
  const std::lock_guard lock(mutex_);
  return used_;
}

void Assets::seal() const {
  const std::lock_guard lock(mutex_);
  sealed_ = true;
}

}  // namespace panum
