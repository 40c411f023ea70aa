// A run that is spread over several GPUs or nodes. Each part, a shard, is an ordinary run of Assay
// that leaves its record in DIR/shards/NAME.
#pragma once

#include "base/process.hpp"
#include "record/record.hpp"

#include <map>

namespace assay::cluster {

struct SlurmJob {
  std::string id;
  std::string cluster;  ///< Empty for the local one.
};

/// DIR/shards/plan.json: what --resume needs.
struct Spread {
  Command arguments;  ///< Every shard's, from the command's name on.
  std::string working_folder;
  std::string command;  ///< As it was typed.
  std::optional<std::string> hypothesis;

  std::size_t count = 0;  ///< Of shards that share out the cases. With none, each node is one.
  std::optional<std::string> slurm;  ///< The options for sbatch.
  std::optional<SlurmJob> job;       ///< One that may still be running.
  std::vector<std::string> devices;  ///< Without Slurm, each shard's.
  std::optional<Shard> whole;        ///< If the devices share out what is itself a shard.

  fs::path folder;  ///< Of the shards. It is not stored, so that a run may be moved.

  /// Numbers from 1, or the nodes that its jobs have been given so far.
  [[nodiscard]] std::vector<std::string> shard_names() const;
  [[nodiscard]] fs::path nodes_file() const { return folder / "nodes"; }
  [[nodiscard]] fs::path log_of(const std::string& shard) const {
    return folder / (shard + ".log");
  }

  /// Assay with the arguments, in two parts that a shard's own options go between.
  [[nodiscard]] std::pair<Command, Command> command_parts() const;

  void save() const;
};

/// How each shard's process or job ended, by the shard's name.
using Endings = std::map<std::string, std::string>;

/// Makes the shards' folder in `out`. An earlier one is set aside.
void begin_spread(Spread& spread, const fs::path& out);

/// Throws if `out` holds no spread run.
Spread load_spread(const fs::path& out);

}  // namespace assay::cluster
