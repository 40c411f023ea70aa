#include "cli/run_options.hpp"

#include "cli/values.hpp"

namespace assay::cli {
namespace {

constexpr std::size_t max_launches = 1'000'000;

}  // namespace

void add_run_options(CLI::App& command, RunOptions& options) {
  Settings& settings = options.session.settings;
  add_number<std::size_t>(command, "--warmup", settings.warmup, 0, max_launches,
                          "Untimed launches (default: until the times settle)");
  add_number<std::size_t>(command, "--benchmark", settings.benchmark, 1, max_launches,
                          "Timed rounds (default: until the intervals are tight)");
  add_number(command, "--budget", options.session.budget_seconds, 0.0, max_seconds,
             "Stop sampling a case after this long (default 2 on a GPU, 0.75 on the CPU, 15 if "
             "sustained)");
  add_enum(command, "--cache", settings.cache, "The cache before each timed launch (default cold)");
  add_enum(command, "--load", settings.load,
           "Time at full clock, or under the variant's own load (default burst)");

  std::vector<std::string> timers = names_of<Timer>();
  timers.insert(timers.begin(), {"auto", "all"});
  add_choice(
      command, "--timer", timers,
      [&](const std::string& text) {
        settings.timer = enum_named<Timer>(text);
        settings.all_timers = text == "all";
      },
      "'all' also shows every timer side by side (default auto)");
  add_device_options(command, options);
}

void add_device_options(CLI::App& command, RunOptions& options) {
  Settings& settings = options.session.settings;
  command.add_option("--device", options.session.device, "Default: the first GPU, else the CPU")
      ->type_name("cpu|cuda:N|hip:N|all");
  add_number(command, "--time-limit", settings.time_limit_seconds, 0.1, max_seconds,
             "Fail a variant whose launch takes longer (default 20)");
  add_number<std::uint64_t>(command, "--seed", settings.seed, 0, std::uint64_t{1} << 53U,
                            "For the inputs and the order of the rounds (default 1)");
  add_output_options(command, options.output);
  command.get_option("--out")->description(
      "The folder for record.json (default: a new one in assay-runs)");
}

}  // namespace assay::cli
