#include "cli/output.hpp"

#include "cli/console.hpp"
#include "record/record_file.hpp"

#include <CLI/CLI.hpp>

namespace assay::cli {

void add_output_options(CLI::App& command, OutputOptions& options) {
  command
      .add_option_function<std::string>(
          "--out", [&](const std::string& folder) { options.out = folder.empty() ? "." : folder; },
          "The folder for record.json")
      ->type_name("DIR");
  command.add_flag("--json", options.json, "Print the record instead of text");
}

void deliver(const OutputOptions& options, const std::string& document, const std::string& text) {
  print_result(options.json ? document : text);
  if (options.out) {
    RecordFile(options.out).save(document);
  }
}

}  // namespace assay::cli
