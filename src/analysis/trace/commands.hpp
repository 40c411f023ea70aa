// The vendors' command lines, for running and for telling a user to run.
#pragma once

#include "base/process.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace assay::trace {

enum class Metrics : std::uint8_t {
  needed,  ///< Quick to collect.
  full,    ///< Short to type.
};

/// Writes the metrics of the launches that `filter` picks to `log` as CSV, with clock control off.
/// It ends before the program.
Command ncu_command(const std::string& ncu, const Command& filter, Metrics metrics,
                    const std::string& log);

/// Picks kernels by their mangled names, or by their functions' names. `launch` counts from 1,
/// and with `by_shape` for each grid and block apart.
Command ncu_filter(const std::vector<std::string>& names, bool are_mangled, int launch,
                   bool by_shape);

/// The counters that exist on an AMD architecture, in lists that each fit one pass. For one that
/// is unknown or empty, those that every GCN and CDNA part has.
std::vector<std::vector<std::string>> amd_counter_passes(const std::string& architecture);

/// One command for each pass, writing under `folder`, for the named kernels' launches `launches`,
/// such as "2-4". Each ends with "--".
std::vector<Command> rocprof_counter_commands(const std::string& rocprof,
                                              const std::string& architecture,
                                              const std::vector<std::string>& kernels,
                                              const std::string& launches, const fs::path& folder);

}  // namespace assay::trace
