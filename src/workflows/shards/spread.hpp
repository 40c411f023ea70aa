// A run that is spread over several GPUs or nodes. Each part, a shard, is an ordinary run of Assay
// that leaves its record in DIR/shards/NAME.
#pragma once

#include <assay/api/context.hpp>
#include <assay/api/job.hpp>
#include "base/process.hpp"
#include "record/record.hpp"

#include <map>

namespace assay::shards {

/// The hidden command of bin/assay that runs one shard. It takes the run's folder and the shard's
/// name.
constexpr const char* run_shard_command = "__shard";

struct SlurmJob {
  std::string id;
  std::string cluster;  ///< Empty for the local one.
};

/// DIR/shards/plan.json: what --resume needs.
struct Spread {
  Job assay_job;  ///< A BenchJob, a TuneJob or a CeilingsJob, as it was first given.
  std::string working_folder;
  std::string command;  ///< As it was typed.

  std::size_t count = 0;  ///< Of shards that share out the cases. With none, each node is one.
  std::optional<std::string> slurm;  ///< The options for sbatch.
  std::optional<SlurmJob> job;       ///< One that may still be running.
  std::vector<std::string> devices;  ///< Without Slurm, each shard's.
  fs::path folder;  ///< Of the shards. It is not stored, so that a run may be moved.

  /// Numbers from 1, or the nodes that its jobs have been given so far.
  [[nodiscard]] std::vector<std::string> shard_names() const;
  [[nodiscard]] fs::path nodes_file() const { return folder / "nodes"; }
  [[nodiscard]] fs::path log_of(const std::string& shard) const {
    return folder / (shard + ".log");
  }

  /// The kind of its records.
  [[nodiscard]] const char* kind() const {
    if (std::holds_alternative<TuneJob>(assay_job)) {
      return "tune";
    }
    return std::holds_alternative<BenchJob>(assay_job) ? "bench" : "ceilings";
  }
  /// The command that runs the shard whose name is added to it.
  [[nodiscard]] Command shard_command() const;
  /// What that command runs, in the working folder.
  [[nodiscard]] Job job_of_shard(const std::string& shard) const;
  void save() const;
};

/// How each shard's process or job ended, by the shard's name.
using Endings = std::map<std::string, std::string>;

/// Makes the shards' folder in `out`. An earlier one is set aside.
void begin_spread(Spread& spread, const fs::path& out);

/// Throws if `out` holds no spread run.
Spread load_spread(const fs::path& out);

}  // namespace assay::shards
