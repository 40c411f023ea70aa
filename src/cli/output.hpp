// Where a command's result goes.
#pragma once

#include "base/files.hpp"
#include "cli/commands.hpp"

#include <optional>
#include <string>

namespace assay::cli {

struct OutputOptions {
  std::optional<fs::path> out;
  bool json = false;
  bool resumes = false;  ///< The run that is in the folder is this one.
};

/// --out and --json.
void add_output_options(CLI::App& command, OutputOptions& options);

/// For a command that measures nothing: prints its result, and keeps a record only if asked to.
void deliver(const OutputOptions& options, const std::string& document, const std::string& text);

/// -o.
CLI::Option* add_file_option(CLI::App& command, std::optional<std::string>& file);

/// Throws if -o names the input.
void refuse_to_overwrite(const fs::path& input, const std::optional<std::string>& file);

/// To the file that -o names, in one step, or else to standard output.
void deliver_file(const std::optional<std::string>& file, const std::string& contents);

}  // namespace assay::cli
