// Commands that train and run models.
#include "models/beast/beast.hpp"
#include "models/beast/training.hpp"
#include "models/v1/training.hpp"
#include "sessions/cli/arguments.hpp"
#include "sessions/simulate/command.hpp"
#include "sessions/store/store.hpp"
#include "sessions/sweep/slurm.hpp"
#include "stimuli/base/io/files.hpp"
#include "stimuli/base/json.hpp"
#include "stimuli/base/text.hpp"

namespace panum::command {

int simulate(const Arguments& a) {
  const SimulateRequest request{.study = a.study(),
                                .yoke = a.yoke,
                                .models = a.models,
                                .database = a.database,
                                .observers = a.observers,
                                .seed = a.seed.value_or(1),
                                .keeps_gaze = a.gaze};
  const SimulationCount count = panum::simulate(request, a.registry, show_progress);
  if (a.json) return print_json(to_json(count));
  fmt::print("simulated {} in {} into {}", count_of(count.trials, "trial"),
             count_of(count.sessions, "session"), a.database);
  if (count.skipped > 0) {
    fmt::print("; {} there already (another --seed adds more)", count_of(count.skipped, "session"));
  }
  fmt::print("\n");
  return 0;
}

int train_beast(const Arguments& a) {
  require_new(a.out, a.overwrite);
  Training training = a.training;
  training.seed = a.seed.value_or(1);
  const auto start = std::chrono::steady_clock::now();
  const auto seconds = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  const Scenes scenes({}, training.scenes, Rng(training.seed, "training"));
  const double drawing_s = seconds();
  const Network network = panum::train_beast(training, scenes, show_progress);
  const double rate = static_cast<double>(training.scenes * training.epochs) / (seconds() - drawing_s);
  write_file(a.out, network.to_bytes());
  const Accuracy accuracy = accuracy_on(network, Scenes(validation_recipe, 500, Rng(0, "validation")));
  const Json result{{"validation_hits", accuracy.hits},
                    {"validation_exact", accuracy.exact},
                    {"scenes_per_s", rate},
                    {"drawing_s", drawing_s}};
  fmt::print("{}\n", a.json ? result.dump()
                            : fmt::format("wrote {} ({:.0f} scenes/s). Validation accuracy on 500 two-sphere "
                                          "scenes: {:.1f}% within 10 deg, {:.1f}% exact",
                                          a.out, rate, 100 * accuracy.hits, 100 * accuracy.exact));
  return 0;
}

int train_v1(const Arguments& a) {
  if (!a.out.empty()) require_new(a.out, a.overwrite);
  const std::string weights =
      readout_to_toml(panum::train_v1(a.scale == "multi", a.seed.value_or(1), show_progress));
  if (!a.out.empty()) write_file(a.out, weights);
  fmt::print("{}", weights);
  return 0;
}

int reproduce(const Arguments& a) {
  const std::vector<Claim> claims = panum::reproduce(a.subject, a.reproducing, a.out, show_progress);
  if (a.json) {
    print_json(to_json(claims));
  } else {
    for (const auto& [heading, rows] : claim_tables(claims)) {
      fmt::print("{}\n", heading);
      for (const auto& row : std::span(rows).subspan(1)) {
        fmt::print("{:7}  {}: {} (criterion: {})\n", row[0], row[1], row[2], row[3]);
      }
    }
    fmt::print("{}\n", (std::filesystem::path(a.out) / "index.html").string());
  }
  const auto fails = [](const Claim& claim) { return !claim.holds && claim.kind != Claim::Kind::against; };
  return std::ranges::any_of(claims, fails) ? 1 : 0;
}

int arena(const Arguments& a) {
  ArenaRequest request = a.arena;
  request.seed = a.seed.value_or(1);
  request.overwrite = a.overwrite;
  const AssetPointer weights = model_files(a.registry, {}, show_progress)
                                   ->get(a.weights.empty() ? std::string(default_beast_weights) : a.weights);
  const double hit_rate =
      film_arena(Network::from_bytes(weights->bytes, weights->name), request, show_progress);
  fmt::print("the gaze landed within 10 deg of the nearest visible sphere in {:.0f}% of decisions\n",
             100 * hit_rate);
  return 0;
}

int sweep_plan(const Arguments& a) {
  const Sweep sweep = Sweep::plan(a.subject, a.out, a.sweep.shards, a.registry);
  fmt::print("planned {0} in {1}. Next: `panum sweep run {2}`, or `panum sweep run {2} --slurm`\n",
             count_of(sweep.jobs(), "job"), count_of(sweep.shards(), "shard"), a.out);
  return 0;
}

int sweep_run(const Arguments& a) {
  const Sweep sweep(a.subject, a.registry);
  if (a.sweep.slurm) {
    const auto submitted = submit_to_slurm(sweep);
    fmt::print("{}\n", submitted.empty() ? "nothing to submit" : "submitted shards " + as_ranges(submitted));
    return 0;
  }
  sweep.run(a.sweep.shard ? std::vector{*a.sweep.shard} : sweep.missing_shards(), show_progress);
  // A node does not read every other node's file.
  if (a.sweep.shard) {
    fmt::print("shard {} is finished\n", *a.sweep.shard);
    return 0;
  }
  fmt::print("{} of {} finished\n", sweep.shards() - sweep.missing_shards().size(),
             count_of(sweep.shards(), "shard"));
  return 0;
}

int sweep_status(const Arguments& a) {
  const SweepStatus status = status_of(Sweep(a.subject, a.registry), a.sweep.slurm);
  if (a.json) return print_json(to_json(status));
  fmt::print("{} of {} finished", status.shards - status.missing.size(), count_of(status.shards, "shard"));
  for (const auto& [what, shards] : {std::pair("missing", &status.missing),
                                     {"in Slurm's queue", &status.queued},
                                     {"submitted again", &status.submitted}}) {
    if (!shards->empty()) fmt::print("; {}: {}", what, as_ranges(*shards));
  }
  fmt::print("\n");
  return 0;
}

int sweep_merge(const Arguments& a) {
  const Sweep sweep(a.subject, a.registry);
  const std::filesystem::path merged = sweep.merge();
  report_sweep(sweep, show_progress);
  fmt::print("{0}\n{1}/results.csv\n{1}/results.html\n", merged.string(), merged.parent_path().string());
  return 0;
}

}  // namespace panum::command
