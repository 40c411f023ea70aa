#include "evidence/bundle/verify.hpp"

#include "cli/output.hpp"
#include "evidence/bundle/rerun.hpp"
#include "report/terminal.hpp"

#include <CLI/CLI.hpp>

namespace assay::cli {

Action add_verify(CLI::App& command) {
  struct Options {
    std::string bundle;
    bool reruns = false;
    OutputOptions output;
  };
  const auto options = std::make_shared<Options>();
  command.description("Check a bundle's hashes, and recompute its figures from its samples");
  command.add_option("bundle", options->bundle, "What assay bundle wrote")
      ->type_name("FILE")
      ->required();
  command.add_flag("--rerun", options->reruns,
                   "Then measure again here. This compiles and runs the bundle's code");
  add_output_options(command, options->output);
  command.footer("Example:\n  assay verify sgemm.tar.gz");
  return [options](const Invocation&) {
    const evidence::Members members = evidence::open_bundle(options->bundle);
    VerifyRecord record = evidence::verify_bundle(members);
    if (options->reruns && record.problems.empty()) {
      record.rerun = evidence::rerun_bundle(members);
    }
    deliver(options->output, document_of(record), report::verify_text(record));
    return record.problems.empty() && (!record.rerun || record.rerun->holds)
               ? ExitStatus::done
               : ExitStatus::check_failed;
  };
}

}  // namespace assay::cli
