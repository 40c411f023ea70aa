#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "hardware/audit.hpp"
#include "record/document.hpp"
#include "report/terminal.hpp"

#include <CLI/CLI.hpp>

namespace assay::cli {
namespace {

struct SpecOptions {
  std::vector<std::string> claims;
  OutputOptions output;
};

}  // namespace

Action add_spec(CLI::App& command) {
  const auto options = std::make_shared<SpecOptions>();
  command.description("Take a vendor's claim apart, or set two side by side");
  command.add_option("claims", options->claims, "One or two, each in quotes")
      ->type_name("CLAIM")
      ->required()
      ->take_all();
  add_output_options(command, options->output);
  command.footer(
      "Examples:\n  assay spec 'H100 3958 TFLOPS FP8'\n  assay spec 'H100 1979 TFLOPS FP16' "
      "'MI300X 10.4 PFLOPS FP16'");
  return [options](const Invocation&) {
    if (options->claims.size() > 2) {
      throw bad_input(
          "spec takes one or two claims; put quotes round each, as in \"H100 3958 TFLOPS FP8\"");
    }
    const SpecRecord record = hardware::audit_claims(hardware::load_catalogue(), options->claims);
    deliver(options->output, document_of(record), report::spec_text(record));
    return ExitStatus::done;
  };
}

}  // namespace assay::cli
