#include "doctor/doctor.hpp"

#include "cli/output.hpp"
#include "report/terminal.hpp"

#include <CLI/CLI.hpp>

namespace assay::cli {

Action add_doctor(CLI::App& command) {
  const auto options = std::make_shared<OutputOptions>();
  command.description(
      "Say which devices, compilers and profilers are here, and how to get the others");
  add_output_options(command, *options);
  command.footer("Example:\n  assay doctor");
  return [options](const Invocation&) {
    const Checkup record = doctor::examine_machine();
    deliver(*options, document_of(record), report::checkup_text(record));
    return ExitStatus::done;
  };
}

}  // namespace assay::cli
