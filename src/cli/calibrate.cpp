#include "bench/calibrate.hpp"
#include "cli/run_options.hpp"
#include "report/terminal.hpp"

#include <CLI/CLI.hpp>

namespace assay::cli {
namespace {

// Hundreds of trials must fit in a minute even where the times never settle.
constexpr double trial_budget_seconds = 0.15;

struct CalibrateOptions {
  RunOptions run;
  int trials = 200;
};

}  // namespace

Action add_calibrate(CLI::App& command) {
  const auto options = std::make_shared<CalibrateOptions>();
  options->run.session.selection = calibration_selection();
  options->run.session.budget_seconds = trial_budget_seconds;
  command.description(
      "Measure the timer's bias, and how often verdicts are right, on this machine");
  command
      .add_option(
          "--trials", options->trials,
          "Comparisons of a kernel with itself (default 200); half as many have a 2% slowdown")
      ->type_name("N")
      ->check(CLI::Range(1, 100'000).description(""));
  add_run_options(command, options->run);
  command.get_option("--budget")
      ->description("Stop sampling a trial after this long (default 0.15)");
  command.footer("Example:\n  assay calibrate --device cuda:0 --json");

  return [options](const Invocation& invocation) {
    options->run.session.compile.flags = invocation.passed_through;
    options->run.session.command = invocation.typed;
    Session session(options->run.session, console_observer());
    CalibrationRecord record;
    describe_session(session, record);
    keep_and_print(
        options->run.output, record,
        [&](const auto& on_update, const fs::path&) {
          run_calibration(session, options->trials, record, on_update);
        },
        report::calibration_text);
    return ExitStatus::done;
  };
}

}  // namespace assay::cli
