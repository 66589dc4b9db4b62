#pragma once

#include <map>
#include <mutex>

namespace panum {

/// Keeps what is slow to make, until there is too much of it. Safe to share between threads.
template <class Key, class Thing>
class Kept {
 public:
  explicit Kept(std::size_t budget) : budget_(budget) {}

  /// `size` is what the thing counts for in the budget.
  template <class Make>
  Thing get(const Key& key, std::size_t size, Make make) {
    std::unique_lock lock(mutex_);
    if (const auto found = things_.find(key); found != things_.end()) return found->second;
    lock.unlock();
    Thing made = make();
    lock.lock();
    total_ += size;
    if (total_ > budget_) {
      things_.clear();
      total_ = size;
    }
    things_.emplace(key, made);
    return made;
  }

 private:
  std::size_t budget_, total_ = 0;
  std::mutex mutex_;
  std::map<Key, Thing> things_;
};

}  // namespace panum
