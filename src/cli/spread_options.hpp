// How bench and ceilings run on several GPUs or nodes.
#pragma once

#include "cli/run_options.hpp"
#include "cluster/run.hpp"

namespace assay::cli {

struct SpreadOptions {
  std::optional<std::string> slurm;
  std::optional<std::string> resumed;  ///< Empty if --out names the folder.
};

/// --slurm and --resume. Also lets --device take a list.
void add_spread_options(CLI::App& command, SpreadOptions& options, const std::string& slurm_help);

/// Those that --device names on this machine, if they are several.
std::vector<std::string> several_devices(const std::optional<std::string>& device);

/// With the typed command's arguments, and neither a count nor devices yet.
cluster::Spread new_spread(const SpreadOptions& options, const Invocation& invocation);

/// Points `output` at its folder. Throws if the typed command or the sources differ from that
/// run's.
cluster::Spread resumed_spread(const SpreadOptions& options, const Invocation& invocation,
                               OutputOptions& output);

/// Runs what is missing of `spread`, and keeps and prints the merged record.
template <class Record>
void run_and_merge(cluster::Spread& spread, const OutputOptions& output, Record& record,
                   std::string (*text_of)(const Record&)) {
  record.environment.command = spread.command;
  const auto offer_resume = [&] {
    if (!record.complete && !spread.folder.empty()) {
      print_message(
          "the run is incomplete; this runs only what is missing: " +
          shell_text({"assay", spread.arguments.front(), "--resume", spread.folder.parent_path()}));
    }
  };
  try {
    keep_and_print(
        output, record,
        [&](const auto&, const fs::path& folder) {
          if (spread.folder.empty()) {
            cluster::begin_spread(spread, folder);
          }
          cluster::run_spread(spread, console_observer(), record);
          std::ranges::for_each(record.notices, print_message);
        },
        text_of);
  } catch (const Error& error) {
    if (error.status() == ExitStatus::interrupted) {
      offer_resume();
    }
    throw;
  }
  offer_resume();
}

}  // namespace assay::cli
