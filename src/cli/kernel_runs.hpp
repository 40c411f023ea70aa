// What bench and check have in common: which kernels to run, where, and how the run ends.
#pragma once

#include "cli/run_options.hpp"
#include "cli/spread_options.hpp"
#include "record/record.hpp"

#include <memory>

namespace assay::cli {

struct BenchOptions {
  RunOptions run;
  SpreadOptions spread;
  std::optional<std::size_t> shards;
  std::optional<Shard> shard;
  std::optional<std::string> hypothesis;
  std::optional<std::string> architecture;
  bool asks_for_lanes = false;
  bool compile_only = false;
  bool list = false;
  bool explain = false;
  bool publishes = false;
  bool is_strict = false;
};

/// The targets, their shapes and variants, and how hard to check them.
void add_kernel_options(CLI::App& command, BenchOptions& options);

/// After the option --device.
void add_shard_options(CLI::App& command, BenchOptions& options);

Action kernel_run_action(const CLI::App& command, std::shared_ptr<BenchOptions> options);

}  // namespace assay::cli
