// Slurm schedules. Panum only plans, runs a shard and merges.
#pragma once

#include "sessions/sweep/sweep.hpp"

namespace panum {

const ParameterTable& slurm_parameters();

/// The array script that `submit_to_slurm` submits.
std::string slurm_script(const Sweep& sweep, const Parameters& settings);
/// The shards that Slurm has waiting or running. Empty, without asking it, if this sweep was never submitted.
std::vector<std::size_t> shards_in_queue(const Sweep& sweep);
/// Submits the missing shards that are not in the queue, and returns them.
std::vector<std::size_t> submit_to_slurm(const Sweep& sweep);
struct SweepStatus {
  std::size_t shards = 0;
  std::vector<std::size_t> missing, queued, submitted;
};
/// With `resubmit`, it first submits what is missing.
SweepStatus status_of(const Sweep& sweep, bool resubmit);
Json to_json(const SweepStatus& status);

/// "0-3,7".
std::string as_ranges(const std::vector<std::size_t>& numbers);

}  // namespace panum
