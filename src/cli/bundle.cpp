#include "evidence/bundle/bundle.hpp"

#include "cli/console.hpp"
#include "cli/output.hpp"

#include <CLI/CLI.hpp>

namespace assay::cli {

Action add_bundle(CLI::App& command) {
  struct Options {
    std::string record;
    std::optional<std::string> file;
    bool keeps_private = false;
  };
  const auto options = std::make_shared<Options>();
  command.description("Pack a record with its sources, logs, samples and report, for a reviewer");
  command.add_option("record", options->record, "A record, or its folder")
      ->type_name("DIR")
      ->required();
  add_file_option(command, options->file)->description("The .tar.gz to write")->required();
  command.add_flag("--no-redact", options->keeps_private, "Keep host names, paths and the like");
  command.footer("Example:\n  assay bundle runs/sgemm -o sgemm.tar.gz");
  return [options](const Invocation&) {
    refuse_to_overwrite(record_file_of(options->record), options->file);
    const evidence::Bundle bundle =
        evidence::make_bundle(options->record, !options->keeps_private, options->file.value_or(""));
    deliver_file(options->file, evidence::packed(bundle.members, evidence::bundle_folder));
    for (const std::string& line : bundle.index.left_out) {
      print_message("left out: " + line);
    }
    print_message(fmt::format("packed {} files, {}", bundle.members.size(),
                              bundle.index.redacted ? "redacted" : "not redacted"));
    return ExitStatus::done;
  };
}

}  // namespace assay::cli
