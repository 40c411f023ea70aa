#include "diagnose/versus.hpp"
#include "bench/provenance.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "cli/values.hpp"
#include "record/document.hpp"
#include "record/record_file.hpp"
#include "report/terminal.hpp"

namespace assay::cli {
namespace {

struct VersusCommand {
  std::optional<std::string> hypothesis;
  std::string baseline;
  std::string variant;
  std::optional<trace::Profiler> profiler;
  diagnose::VersusOptions versus{.tolerance = 1e-4};
  OutputOptions output;
};

ExitStatus run(VersusCommand& options, const Invocation& invocation) {
  options.versus.profiler = trace::choose_profiler(options.profiler);
  const diagnose::PairedTimes paired =
      diagnose::pair_programs({"sh", "-c", options.baseline}, {"sh", "-c", options.variant},
                              options.versus, console_observer());
  VersusRecord record{describe_machine(paired.device, invocation.typed),
                      options.hypothesis,
                      options.baseline,
                      options.variant,
                      paired.device.name.empty() ? "an unnamed GPU" : paired.device.name,
                      {},
                      paired.kernels,
                      paired.total};
  record.notices.push_back(
      paired.difference ? "there are no times, since the programs disagree: " + *paired.difference
                        : "their output and exit status agree; their buffers were not compared");
  const std::string document = document_of(record);
  RecordFile file(options.output.out);
  file.save(document);
  print_message("the record is " + file.path().string());
  print_result(options.output.json ? document : report::versus_text(record));
  return paired.difference ? ExitStatus::check_failed : ExitStatus::done;
}

}  // namespace

Action add_versus(CLI::App& command) {
  const auto options = std::make_shared<VersusCommand>();
  command.description("Time two whole programs against each other, kernel by kernel");
  command.add_option("baseline", options->baseline, "A shell command")
      ->type_name("COMMAND")
      ->required();
  command.add_option("variant", options->variant, "Another, which must print the same")
      ->type_name("COMMAND")
      ->required();
  add_number(command, "--benchmark", options->versus.rounds, std::size_t{3}, std::size_t{1000},
             "Paired runs (default 10)");
  add_number(command, "--tolerance", options->versus.tolerance, 0.0, 0.1,
             "The relative difference allowed in a printed number (default 1e-4)")
      ->type_name("X");
  add_number(command, "--time-limit", options->versus.time_limit_seconds, 0.1, max_seconds,
             "For one run (default 60)");
  add_choice(
      command, "--profiler", names_of<trace::Profiler>(),
      [options](const std::string& text) { options->profiler = enum_named<trace::Profiler>(text); },
      "Default: cupti where there is an NVIDIA driver");
  add_hypothesis(command, options->hypothesis);
  add_output_options(command, options->output);
  command.footer("Example:\n  assay versus './old 4096' './new 4096'");
  return [options](const Invocation& invocation) { return run(*options, invocation); };
}

}  // namespace assay::cli
