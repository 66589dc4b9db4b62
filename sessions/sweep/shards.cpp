// Whether a sweep's shard files hold what they should.
#include <numeric>
#include <set>

#include "sessions/store/queries.hpp"
#include "sessions/sweep/sweep.hpp"
#include "stimuli/base/count_up.hpp"

namespace panum {

std::string Sweep::label_of(std::size_t shard) const { return fmt::format("{} of {}", shard, shards_); }

bool Sweep::is_whole(std::size_t shard) const {
  if (!std::filesystem::exists(shard_file(shard))) return false;
  try {
    const Database file(shard_file(shard));
    file.require_intact();
    std::vector<std::string> jobs;
    for (const Session& session : read_sessions(file)) jobs.push_back(session.id);
    const bool has_label = file.count("SELECT count(*) FROM sqlite_schema WHERE name = 'shard'") > 0;
    return jobs == jobs_ &&
           (has_label ? file.text("SELECT label FROM shard") == label_of(shard) : !shards_have_labels_);
  } catch (const InputError&) {
    return false;
  }
}

std::vector<std::size_t> Sweep::missing_shards() const { return missing_among(count_up(shards_)); }

std::vector<std::size_t> Sweep::missing_among(const std::vector<std::size_t>& shards) const {
  // Without labels, a copy shows as two files that start with one trial. Either could be the copy.
  std::set<std::size_t> doubtful;
  std::map<std::string, std::size_t> first_with;
  for (std::size_t shard = 0; !shards_have_labels_ && shard < shards_; ++shard) {
    if (!is_whole(shard)) continue;
    const std::string first_trial =
        Database(shard_file(shard))
            .text("SELECT (SELECT session || ' ' || seq FROM attempt ORDER BY session, seq)");
    const auto [entry, is_new] = first_with.emplace(first_trial, shard);
    if (!is_new && !first_trial.empty()) doubtful.insert({shard, entry->second});
  }
  std::vector<std::size_t> missing = shards;
  std::erase_if(missing, [&](std::size_t shard) { return !doubtful.contains(shard) && is_whole(shard); });
  return missing;
}

}  // namespace panum
