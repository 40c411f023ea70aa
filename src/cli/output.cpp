#include "cli/output.hpp"

#include "cli/console.hpp"
#include "record/record_file.hpp"

#include <CLI/CLI.hpp>

#include <fstream>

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

CLI::Option* add_file_option(CLI::App& command, std::optional<std::string>& file) {
  return command.add_option("-o,--output", file, "Default: standard output")->type_name("FILE");
}

void refuse_to_overwrite(const fs::path& input, const std::optional<std::string>& file) {
  if (std::error_code ignored; file && fs::equivalent(input, *file, ignored)) {
    throw bad_input("-o names the input, {}, which would be lost; name another file", *file);
  }
}

void deliver_file(const std::optional<std::string>& file, const std::string& contents) {
  if (!file || *file == "-") {
    print_result(contents);
  } else if (std::error_code ignored; !fs::is_other(*file, ignored)) {
    write_file_atomically(
        fs::is_symlink(*file, ignored) ? fs::weakly_canonical(*file) : fs::path(*file), contents);
  } else if (!(std::ofstream(*file)
               << contents << std::flush)) {  // A device or a pipe must not be replaced.
    throw missing("cannot write {}: {}", *file, errno_text());
  }
}

}  // namespace assay::cli
