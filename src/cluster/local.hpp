#pragma once

#include "bench/observer.hpp"
#include "cluster/spread.hpp"

namespace assay::cluster {

/// Runs the named shards side by side, each on its own device of this machine. Together they do the
/// cases of `whole`, which is itself a shard if this is a Slurm job.
void run_locally(const Spread& spread, const std::vector<std::string>& shards, const Shard& whole,
                 const Observer& observer, Endings& endings);

}  // namespace assay::cluster
