#include "measuring_options.hpp"

#include "record/terms.hpp"

namespace assay::cli {

void add_execution_options(CLI::App& command, Execution& execution, std::optional<Path>& out) {
  add_text(command, "--device", "cpu|cuda:N|hip:N|all", execution.device,
           "Default: the first GPU, else the CPU");
  add_number(command, limits::time_limit, execution.time_limit_seconds,
             "Fail a variant whose launch takes longer (default 20)");
  add_number(command, limits::seed, execution.seed,
             "For the inputs and the order of the rounds (default 1)");
  add_output_options(command, out, "The folder for record.json (default: a new one in assay-runs)");
}

void add_sampling_options(CLI::App& command, Sampling& sampling) {
  add_number(command, limits::warmup, sampling.warmup,
             "Untimed launches (default: until the times settle)");
  add_number(command, limits::rounds, sampling.rounds,
             "Timed rounds (default: until the intervals are tight)");
  add_number(command, limits::budget, sampling.budget_seconds,
             "Stop sampling a case after this long (default 2 on a GPU, 0.75 on the CPU, 15 if "
             "sustained)");
  add_enum<CacheState>(command, "--cache", sampling.cache,
                       "The cache before each timed launch (default cold)");
  add_enum<Load>(command, "--load", sampling.load,
                 "Time at full clock, or under the variant's own load (default burst)");
  std::vector<std::string> timers = names_of<Timer>();
  timers.insert(timers.begin(), {"auto", "all"});
  add_choice(
      command, "--timer", timers,
      [&](const std::string& text) {
        sampling.timer = enum_named<Timer>(text);
        sampling.all_timers = text == "all";
      },
      "'all' also shows every timer side by side (default auto)");
}

void add_spread_options(CLI::App& command, std::optional<std::string>& slurm, bool& resume,
                        std::optional<Path>& out, const std::string& slurm_help) {
  command.get_option("--device")
      ->description(
          "Default: the first GPU, else the CPU. Several are named as all, or with commas");
  add_value(
      command, "--slurm", "\"SBATCH OPTIONS\"", [&](const std::string& text) { slurm = text; },
      slurm_help);
  const auto take_folder = [&](const std::string& folder) {
    resume = true;
    if (!folder.empty()) {
      out = folder;
    }
  };
  add_value(command, "--resume", "[DIR]", take_folder,
            "Run only the missing shards of the run in this folder, or in --out")
      ->expected(0, 1);
}

}  // namespace assay::cli
