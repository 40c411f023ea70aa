#include "bench/ceilings.hpp"
#include "cli/run_options.hpp"
#include "record/claim.hpp"
#include "report/terminal.hpp"

#include <CLI/CLI.hpp>

namespace assay::cli {

Action add_ceilings(CLI::App& command) {
  const auto options = std::make_shared<RunOptions>();
  options->session.budget_seconds = 0.25;
  command.description("Measure what the device can really do, and keep it for later rooflines");
  add_run_options(command, *options);
  command.get_option("--budget")
      ->description("Stop sampling a ceiling after this long (default 0.25)");
  command.remove_option(command.get_option("--cache"));  // Each ceiling sets its own.
  command.footer("Example:\n  assay ceilings --device cuda:0");
  return [options](const Invocation& invocation) {
    options->session.compile.flags = invocation.passed_through;
    options->session.command = invocation.typed;
    Session session(options->session, console_observer());
    CeilingsRecord record;
    run_recorded(
        *options, session, record,
        [&](const auto& on_update, const fs::path&) { run_ceilings(session, record, on_update); },
        report::ceilings_text);
    return tally_of(record.results).failed > 0 ? ExitStatus::check_failed : ExitStatus::done;
  };
}

}  // namespace assay::cli
