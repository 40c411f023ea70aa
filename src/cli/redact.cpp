#include "cli/output.hpp"
#include "evidence/redact/formats.hpp"

#include <CLI/CLI.hpp>

namespace assay::cli {
namespace {

std::string redacted_copy(const fs::path& given) {
  const TemporaryFolder scratch;
  fs::path file = given;
  if (std::error_code ignored;
      !fs::is_regular_file(given, ignored)) {  // A pipe can be read only once.
    file = scratch.path() / "input";
    write_file_atomically(file, read_file(given));
  }
  try {
    evidence::Redactor redactor;
    std::ignore = evidence::redacted_file(file, redactor);
    return evidence::redacted_file(file, redactor);
  } catch (const Error& error) {
    throw Error(error.status(), fmt::format("cannot redact {}: {}", given.string(), error.what()));
  }
}

}  // namespace

Action add_redact(CLI::App& command) {
  struct Options {
    std::string input;
    std::optional<std::string> file;
  };
  const auto options = std::make_shared<Options>();
  command.description("Copy a log or a profile without host names, users, paths, ids and secrets");
  command.add_option("file", options->input, "Text, CSV or JSON, gzipped or not, or SQLite")
      ->type_name("FILE")
      ->required();
  add_file_option(command, options->file);
  command.footer("Example:\n  assay redact trace.json.gz -o public.json.gz");
  return [options](const Invocation&) {
    refuse_to_overwrite(options->input, options->file);
    deliver_file(options->file, redacted_copy(options->input));
    return ExitStatus::done;
  };
}

}  // namespace assay::cli
