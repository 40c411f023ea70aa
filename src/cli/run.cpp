#include "base/layout.hpp"
#include "cli/commands.hpp"
#include "cli/values.hpp"
#include "lanes/compile.hpp"
#include "toolchain/compiler.hpp"

#include <fcntl.h>

namespace assay::cli {
namespace {

struct RunCommand {
  std::vector<std::string> files;
  std::vector<std::string> include_folders;
  std::vector<std::string> macros;
  lanes::Job job;
};

lanes::Job job_of(const RunCommand& options) {
  lanes::Job job = options.job;
  for (const fs::path file : options.files) {
    if (std::error_code ignored; !fs::is_regular_file(file, ignored)) {
      throw bad_input(
          "there is no file {}; check the path, and put the program's arguments after --",
          file.string());
    }
    if (!toolchain::language_of(file) && file.extension() != ".c") {
      throw bad_input("{} is not a source file; name .cu, .hip, .cpp or .c files", file.string());
    }
    job.sources.push_back(file);
  }
  for (const std::string& folder : options.include_folders) {
    job.flags.insert(job.flags.end(), {"-I", folder});
  }
  for (const std::string& macro : options.macros) {
    job.flags.insert(job.flags.end(), {"-D", macro});
  }
  return job;
}

Descriptor build_program(const lanes::Job& job) {
  const TemporaryFolder scratch;
  const fs::path program = scratch.path() / "program";
  lanes::compile(job, program, layout::cache_folder());
  return Descriptor(open(program.c_str(), O_RDONLY | O_CLOEXEC));
}

}  // namespace

Action add_run(CLI::App& command) {
  const auto options = std::make_shared<RunCommand>();
  command.description("Run a CUDA or HIP program on the CPU, in waves of 32 or 64 lanes");
  command.add_option("files", options->files, "The program's sources")
      ->type_name("FILE")
      ->required()
      ->take_all();
  add_choice(
      command, "--wave", {"32", "64"},
      [options](const std::string& text) { options->job.wave_size = std::stoi(text); },
      "32 follows sm_90, and 64 gfx942 (default 32)");
  add_repeated(command, "-I", options->include_folders, "DIR", "Look for headers here");
  add_repeated(command, "-D", options->macros, "NAME[=VALUE]", "Define a macro");
  add_repeated(command, "--flag", options->job.flags, "FLAG",
               "Another flag, as in --flag=-lpng or --flag=-std=c++17");
  command.footer(
      "The program's arguments follow --. Its output and exit status are its own.\n\nExamples:\n"
      "  assay run reduce.cu --wave 64\n  assay run main.cpp kernels.hip -I include --wave 64 -- "
      "4096");
  return [options](const Invocation& invocation) -> ExitStatus {
    const lanes::Job job = job_of(*options);
    Command words = invocation.passed_through;
    words.insert(words.begin(), fs::path(job.sources.front()).replace_extension());
    become(build_program(job), words);
  };
}

}  // namespace assay::cli
