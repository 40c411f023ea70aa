#include "bench/ceilings.hpp"
#include "bench/provenance.hpp"
#include "cli/spread_options.hpp"
#include "record/claim.hpp"
#include "report/terminal.hpp"

#include <CLI/CLI.hpp>

namespace assay::cli {
namespace {

struct CeilingsOptions {
  RunOptions run;
  SpreadOptions spread;
};

void measure_nodes(CeilingsOptions& options, const Invocation& invocation, CeilingsRecord& record) {
  cluster::Spread spread = options.spread.resumed
                               ? resumed_spread(options.spread, invocation, options.run.output)
                               : new_spread(options.spread, invocation);
  run_and_merge(spread, options.run.output, record, report::ceilings_text);
  keep_ceilings(record);
}

/// One after another, since GPUs share power and links to the host.
void measure_devices(const RunOptions& options, const std::vector<std::string>& devices,
                     CeilingsRecord& record) {
  keep_and_print(
      options.output, record,
      [&](const auto& on_update, const fs::path&) {
        std::vector<CeilingsRecord> parts;
        for (const std::string& device : devices) {
          SessionOptions own = options.session;
          own.device = device;
          Session session(own, console_observer());
          describe_session(session, parts.emplace_back());
          run_ceilings(session, parts.back(), [] {});
          cluster::merge(parts, record);
          record.complete = parts.size() == devices.size();
          on_update();
        }
      },
      report::ceilings_text);
  keep_ceilings(record);
}

ExitStatus measure_ceilings(CeilingsOptions& options, const Invocation& invocation) {
  SessionOptions& own = options.run.session;
  own.compile.flags = invocation.passed_through;
  own.command = invocation.typed;
  CeilingsRecord record{.environment = describe_machine(std::nullopt, invocation.typed)};
  if (options.spread.slurm || options.spread.resumed) {
    measure_nodes(options, invocation, record);
  } else if (const auto devices = several_devices(own.device); !devices.empty()) {
    measure_devices(options.run, devices, record);
  } else {
    Session session(own, console_observer());
    describe_session(session, record);
    keep_and_print(
        options.run.output, record,
        [&](const auto& on_update, const fs::path&) { run_ceilings(session, record, on_update); },
        report::ceilings_text);
  }
  if (tally_of(record.results).failed > 0) {
    return ExitStatus::check_failed;
  }
  return record.complete ? ExitStatus::done : ExitStatus::missing;
}

}  // namespace

Action add_ceilings(CLI::App& command) {
  const auto options = std::make_shared<CeilingsOptions>();
  options->run.session.budget_seconds = 0.25;
  command.description("Measure what the device can really do, and keep it for later rooflines");
  add_run_options(command, options->run);
  add_spread_options(command, options->spread,
                     "Measure every GPU of each node that these options ask for, and rank them");
  command.get_option("--budget")
      ->description("Stop sampling a ceiling after this long (default 0.25)");
  command.remove_option(command.get_option("--cache"));  // Each ceiling sets its own.
  command.footer(
      "Examples:\n  assay ceilings --device cuda:0\n  assay ceilings --slurm \"-p gpu --nodes=16 "
      "--gpus-per-node=8\"");
  return [options](const Invocation& invocation) { return measure_ceilings(*options, invocation); };
}

}  // namespace assay::cli
