#pragma once

#include "workflows/shards/spread.hpp"

namespace assay::shards {

/// The spread run in the folder `out`, which `job` asks to go on with. Throws if the job or the
/// sources differ from that run's. New options for sbatch replace the earlier ones.
Spread resumed_spread(const Job& job, const fs::path& out, const std::optional<std::string>& slurm);

}  // namespace assay::shards
