#include "cli/kernel_runs.hpp"
#include "cli/values.hpp"

#include <CLI/CLI.hpp>

namespace assay::cli {

Action add_bench(CLI::App& command) {
  const auto options = std::make_shared<BenchOptions>();
  SessionOptions& session = options->run.session;
  command.description("Check kernels, and time them against a baseline");
  add_kernel_options(command, *options);
  command
      .add_option("--baseline", session.selection.baseline, "Compare every variant with this one")
      ->type_name("NAME");
  command
      .add_option(
          "--against", session.against,
          "Pair each variant of a file with itself at this git revision, or in this earlier file")
      ->type_name("REV");
  add_hypothesis(command, options->hypothesis);
  command.add_flag("--publish", options->publishes,
                   "Measure as a result needs it, and exit with 1 unless the checklist holds");
  command.add_flag("--explain", options->explain,
                   "Then diagnose each variant from counters, in separate launches");
  CLI::Option* only = command
                          .add_flag("--compile-only", options->compile_only,
                                    "Report each kernel's registers, shared memory, scratch and "
                                    "occupancy, and run nothing")
                          ->excludes("--list", "--explain");
  command.add_option("--arch", options->architecture, "What to compile for (default: the GPU)")
      ->type_name("gfx942|sm_90|...")
      ->needs(only);
  add_run_options(command, options->run);
  add_shard_options(command, *options);
  only->excludes("--slurm", "--resume");
  command.footer(
      "Flags after -- go to the compiler.\n\nExamples:\n"
      "  assay bench sgemm --dims 4096 4096 4096\n"
      "  assay bench copy --dims '2^20..2^28*4' reduce --variant 'v*'\n"
      "  assay bench examples/saxpy.cu -- -lineinfo\n"
      "  assay bench sgemm --arch gfx942 --compile-only\n"
      "  assay bench sgemm -a --slurm \"-p gpu --gres=gpu:1\"");
  return kernel_run_action(command, options);
}

}  // namespace assay::cli
