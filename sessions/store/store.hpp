#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>

#include "sessions/recorder.hpp"
#include "sessions/store/database.hpp"
#include "sessions/store/writer_lock.hpp"

namespace panum {

/// The one writer of a file. Rows are only ever inserted. Nothing on disk changes until the first of them is.
class Store final : private WriterLock, public Database, public Recorder {
 public:
  enum class Commits {
    every_row,   // for people: each call is on disk, in the main file, before it returns
    in_batches,  // for simulations, which can be run again
    at_the_end,  // for imports and merges: all or nothing, by `commit`
  };

  Store(const std::filesystem::path& path, Commits commits);
  ~Store() override;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;

  std::optional<std::size_t> begin(const Session& session, const SessionAssets& assets,
                                   const Sitting& sitting) override;
  void attempt(const std::string& session, std::size_t seq, const Planned& planned) override;
  void outcome(const std::string& session, std::size_t seq, const Planned& planned,
               const Outcome& outcome) override;
  void finish(const std::string& session) override;

  /// With `every_row`, any thread may call this.
  void event(const std::string& session, const Event& event);
  void void_trial(const std::string& session, std::size_t seq);
  void attach_gaze(const std::string& session, std::size_t seq, std::span<const GazeSample> gaze,
                   const Values& measures);
  /// Inserts the rows that this file lacks, and returns how many. The same key with other content is refused.
  std::size_t merge(const Database& other);
  void commit() override;

  /// Whether another program's open read is keeping the latest rows in the -wal file, out of the main one.
  [[nodiscard]] bool held_back() const { return held_back_; }
  /// Simulations store their frames and gaze only if this is set.
  bool keeps_gaze = true;

 private:
  void write(const std::function<void()>& inserts);
  /// With the commit, if every row has one.
  void save(const std::function<void()>& inserts);
  template <class... Args>
  void insert(const char* sql, const Args&... values);
  void insert_event(const std::string& session, std::optional<std::size_t> seq, const Event& event);
  void insert_gaze(const std::string& session, std::size_t seq, std::span<const GazeSample> gaze);

  Commits commits_;
  std::string failure_;
  bool started_ = false;
  std::atomic<bool> held_back_ = false;
  std::mutex saving_;
  std::optional<std::chrono::steady_clock::time_point> open_since_;
  std::map<const char*, SQLite::Statement> statements_;
  std::map<std::string, std::size_t> sitting_of_;
};

/// All or nothing. Returns the number of rows added.
std::size_t merge_files(const std::vector<std::filesystem::path>& sources,
                        const std::filesystem::path& target);

}  // namespace panum
