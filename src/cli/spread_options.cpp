#include "cli/spread_options.hpp"

#include "base/collect.hpp"
#include "base/text.hpp"
#include "cluster/job_script.hpp"
#include "evidence/sources.hpp"

#include <CLI/CLI.hpp>

#include <set>

namespace assay::cli {
namespace {

/// What decides the measurement, as opposed to where it runs and where it is kept.
Command measuring_arguments(const Invocation& invocation, bool has_folder_to_resume) {
  Command options{"--slurm", "--shards", "--shard", "--out"};
  Command flags{"--json"};
  (has_folder_to_resume ? options : flags).emplace_back("--resume");
  return without_options({invocation.typed.begin() + 1, invocation.typed.end()}, options, flags);
}

/// Any shard's will do: they agree, or are reported.
void require_same_sources(const cluster::Spread& spread) {
  for (const std::string& shard : spread.shard_names()) {
    std::vector<std::string> changes;
    try {
      const StoredRecord record = load_record(spread.folder / shard);
      if (record.json.value("complete", Json()) != true) {
        continue;
      }
      changes = evidence::changed_sources(record);
    } catch (const Error&) {
      continue;
    }
    if (!changes.empty()) {
      throw bad_input(
          "{}, so the missing shards would measure other code; restore it, or start the run again",
          changes.front());
    }
    return;
  }
}

}  // namespace

void add_spread_options(CLI::App& command, SpreadOptions& options, const std::string& slurm_help) {
  command.get_option("--device")
      ->description(
          "Default: the first GPU, else the CPU. Several are named as all, or with commas");
  command
      .add_option_function<std::string>(
          "--slurm", [&](const std::string& text) { options.slurm = text; }, slurm_help)
      ->type_name("\"SBATCH OPTIONS\"");
  command
      .add_option_function<std::string>(
          "--resume", [&](const std::string& text) { options.resumed = text; },
          "Run only the missing shards of the run in this folder, or in --out")
      ->type_name("[DIR]")
      ->expected(0, 1);
}

std::vector<std::string> several_devices(const std::optional<std::string>& device) {
  auto names = collect<std::string>(split(lower_case(device.value_or("")), ","), trim);
  if (names == std::vector<std::string>{"all"}) {
    names = collect<std::string>(
        Worker("cpu", Settings{}.time_limit_seconds, console_observer().progress)
            .survey(false)
            .devices,
        &DeviceInfo::id);
  }
  if (names.size() < 2) {
    return {};
  }
  if (std::set(names.begin(), names.end()).size() < names.size()) {
    print_message("a device is named twice, so its shards may disturb each other's times");
  }
  return names;
}

cluster::Spread new_spread(const SpreadOptions& options, const Invocation& invocation) {
  if (options.slurm) {
    std::ignore = cluster::sbatch_options(*options.slurm);
    cluster::require_slurm();
  }
  return {.arguments = measuring_arguments(invocation, false),
          .working_folder = fs::current_path(),
          .command = shell_text(invocation.typed),
          .slurm = options.slurm};
}

cluster::Spread resumed_spread(const SpreadOptions& options, const Invocation& invocation,
                               OutputOptions& output) {
  const std::string named = options.resumed.value_or("");
  if (named.empty() && !output.out) {
    throw bad_input("--resume needs the run's folder, as in --resume assay-runs/20260101-120000");
  }
  if (!named.empty()) {
    output.out = named;
  }
  output.resumes = true;
  cluster::Spread spread = cluster::load_spread(output.out.value());
  const Command typed = measuring_arguments(invocation, !named.empty());
  if (typed != spread.arguments && typed != Command{spread.arguments.front()}) {
    throw bad_input("that run was '{}'; give --resume the same arguments, or none but --slurm",
                    spread.command);
  }
  if (options.slurm) {
    std::ignore = cluster::sbatch_options(*options.slurm);
    spread.slurm = options.slurm;
  }
  require_same_sources(spread);
  return spread;
}

}  // namespace assay::cli
