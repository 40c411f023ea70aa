#include "cli/explain_options.hpp"
#include "record/document.hpp"
#include "report/terminal.hpp"
#include "trace/perfetto.hpp"

#include <CLI/CLI.hpp>

namespace assay::cli {
namespace {

struct ExplainCommand {
  std::vector<std::string> paths;
  std::optional<std::string> perfetto;
  ReportOptions report;
};

}  // namespace

Action add_explain(CLI::App& command) {
  const auto options = std::make_shared<ExplainCommand>();
  command.description(
      "Say where a profiler's capture spent its time, and why each kernel is not faster");
  command.add_option("paths", options->paths, "Files or folders from one run")
      ->type_name("PATH")
      ->required()
      ->take_all();
  add_report_options(command, options->report);
  command
      .add_option("--perfetto", options->perfetto, "Also write the timeline for ui.perfetto.dev")
      ->type_name("FILE");
  command.footer(
      "Examples:\n  assay explain rocprof-output/\n  assay explain trace.json.gz --skip 3\n"
      "  assay explain report.ncu-rep --kernel padded --vs unpadded\n"
      "  assay explain run.log --ops 1e9 --bytes 1.6e9 --precision fp64 --model 'Radeon VII'");
  return [options](const Invocation& invocation) {
    trace::Recording recording =
        trace::load_recording({options->paths.begin(), options->paths.end()});
    if (options->perfetto) {
      trace::export_for_perfetto(recording, *options->perfetto);
    }
    Explanation record{.command = shell_text(invocation.typed)};
    diagnose::explain(std::move(recording), options->report.explain, record);
    print_notices(record.notices);
    const OutputOptions& output = options->report.output;
    deliver(output, output.json || output.out ? document_of(record) : "",
            report::explanation_text(record, options->report.rows));
    return ExitStatus::done;
  };
}

}  // namespace assay::cli
