#include "diagnose/amdahl.hpp"
#include "cli/explain_options.hpp"
#include "cli/values.hpp"
#include "record/document.hpp"
#include "report/terminal.hpp"

namespace assay::cli {
namespace {

struct AmdahlCommand {
  std::string path;
  std::vector<std::string> speedups;
  std::optional<double> target;
  ReportOptions report;
};

}  // namespace

Action add_amdahl(CLI::App& command) {
  const auto options = std::make_shared<AmdahlCommand>();
  command.description("Say what speeding up some kernels is worth end to end");
  command
      .add_option("path", options->path,
                  "A trace, a record, or a table of phases: name, time and perhaps effort")
      ->type_name("PATH")
      ->required();
  command
      .add_option("--speedup", options->speedups,
                  "May repeat. NAME takes * and ?, and FACTOR may be inf")
      ->type_name("NAME=FACTOR")
      ->take_all();
  add_number(command, "--target", options->target, 1.0, 1e9,
             "Find the fewest kernels that give this speedup")
      ->type_name("FACTOR");
  add_trace_options(command, options->report);
  command.footer(
      "Examples:\n  assay amdahl phases.csv --speedup attention=10\n  assay amdahl trace.json "
      "--target 1.5");
  return [options](const Invocation&) {
    std::vector<diagnose::ChosenSpeedup> speedups;
    std::ranges::transform(options->speedups, std::back_inserter(speedups),
                           diagnose::parse_speedup);
    const AmdahlRecord record =
        diagnose::apply_amdahl(diagnose::load_program(options->path, options->report.explain.skip),
                               speedups, options->target);
    print_notices(record.notices);
    deliver(options->report.output, document_of(record),
            report::amdahl_text(record, options->report.rows));
    return ExitStatus::done;
  };
}

}  // namespace assay::cli
