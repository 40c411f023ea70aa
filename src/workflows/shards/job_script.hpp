// What is given to sbatch.
#pragma once

#include "workflows/shards/spread.hpp"

namespace assay::shards {

/// The words of --slurm. Quotes group them, and nothing is expanded. Throws for an option that only
/// Assay may set.
Command sbatch_options(const std::string& text);

/// "1-3,7", since sbatch limits the length of the list. The numbers must rise.
std::string array_ranges(const std::vector<std::string>& shards);

std::string job_script(const Spread& spread);

}  // namespace assay::shards
