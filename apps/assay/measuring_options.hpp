// Options of the commands that run kernels.
#pragma once

#include "options.hpp"

namespace assay::cli {

/// The device, its time limit, the seed, and where the record goes.
void add_execution_options(CLI::App& command, Execution& execution, std::optional<Path>& out);

void add_sampling_options(CLI::App& command, Sampling& sampling);

/// --slurm and --resume, after --out. Also lets --device take a list.
void add_spread_options(CLI::App& command, std::optional<std::string>& slurm, bool& resume,
                        std::optional<Path>& out, const std::string& slurm_help);

}  // namespace assay::cli
