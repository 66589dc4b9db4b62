#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>

#include "sessions/core/recorder.hpp"
#include "sessions/store/database.hpp"
#include "stimuli/base/platform/writer_lock.hpp"

namespace panum {

/// Part of a database.
struct Extract {
  std::vector<std::string> sessions;
  std::vector<std::string> withheld_notes;
};

/// The one writer of a file. Rows are only ever inserted. Nothing on disk changes until the first of them is.
class Store final : private WriterLock, public Database, public Recorder {
 public:
  enum class Commits {
    every_row,   // for people: each call is on disk, in the main file, before it returns
    in_batches,  // for simulations, which can be run again
    at_the_end,  // for imports and merges: all or nothing, by `commit`
  };

  /// Refuses a damaged file, in which new rows could not be read back.
  Store(const std::filesystem::path& path, Commits commits);
  ~Store() override;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;

  std::optional<std::size_t> begin(const Session& session, const SessionAssets& assets,
                                   const Sitting& sitting) override;
  void attempt(const std::string& session, std::size_t seq, const ScheduledTrial& scheduled) override;
  void outcome(const std::string& session, std::size_t seq, const ScheduledTrial& scheduled,
               const Outcome& outcome) override;
  void finish(const std::string& session) override;

  /// With `every_row`, any thread may call this.
  void event(const std::string& session, const Event& event);
  void void_trial(const std::string& session, std::size_t seq);
  /// Voids all of an imported session's trials, in favour of a later import's.
  void supersede(const std::string& session, const std::string& successor);
  /// Supersedes any gaze that the trial has. The `withdrawn` measures go, unless `measures` has them.
  void attach_gaze(const std::string& session, std::size_t seq, std::span<const GazeSample> gaze,
                   const Values& measures, const std::vector<std::string>& withdrawn);
  /// Inserts the rows that this file lacks, and returns how many. The same key with other content is refused.
  /// With `only`, it takes nothing that belongs to other sessions alone.
  std::size_t merge(const Database& other, const std::optional<Extract>& only = {});
  void commit() override;

  /// Whether another program's open read is keeping the latest rows in the -wal file, out of the main one.
  [[nodiscard]] bool held_back() const { return held_back_; }
  /// Simulations store their frames and gaze only if this is set.
  bool keeps_gaze = true;

 private:
  /// Makes the tables, or migrates those of an earlier format.
  void bring_up_to_date();
  /// For sessions that came from a file of format 1.
  void add_missing_designs();
  void write(const std::function<void()>& inserts);
  /// With the commit, if every row has one.
  void save(const std::function<void()>& inserts);
  template <class... Args>
  void insert(const char* sql, const Args&... values);
  void insert_asset(const std::string& session, const std::string& role, const Asset& asset);
  void insert_facts(const std::string& session, std::string_view about, std::size_t n, const Values& facts);
  void insert_sample(const std::string& session, std::size_t seq, const std::string& channel,
                     std::size_t recording, const Sample& sample);
  void insert_event(const std::string& session, std::optional<std::size_t> seq, const Event& event);
  void insert_frame(const std::string& session, std::size_t seq, std::size_t n, const std::string& phase,
                    const FrameRecord& frame);
  void insert_gaze(const std::string& session, std::size_t seq, std::size_t recording,
                   std::span<const GazeSample> gaze);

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
