#include "base/layout.hpp"
#include "compile/compiler.hpp"
#include "lanes/compile.hpp"
#include "options.hpp"

#include <fcntl.h>

namespace assay::cli {
namespace {

struct RunCommand {
  std::vector<std::string> files;
  SourceFlags flags;
  int wave_size = 32;
};

lanes::Compilation compilation_of(const RunCommand& options) {
  lanes::Compilation compilation{.wave_size = options.wave_size, .flags = options.flags.words()};
  for (const fs::path file : options.files) {
    if (std::error_code ignored; !fs::is_regular_file(file, ignored)) {
      throw bad_input(
          "there is no file {}; check the path, and put the program's arguments after --",
          file.string());
    }
    if (!compile::language_of(file) && file.extension() != ".c") {
      throw bad_input("{} is not a source file; name .cu, .hip, .cpp or .c files", file.string());
    }
    compilation.sources.push_back(file);
  }
  return compilation;
}

Descriptor build_program(const lanes::Compilation& compilation) {
  const TemporaryFolder scratch;
  const fs::path program = scratch.path() / "program";
  lanes::compile(compilation, program, layout::cache_folder());
  return Descriptor(open(program.c_str(), O_RDONLY | O_CLOEXEC));
}

}  // namespace

JobMaker add_run(CLI::App& command) {
  const auto options = std::make_shared<RunCommand>();
  command.description("Run a CUDA or HIP program on the CPU, in waves of 32 or 64 lanes");
  command.add_option("files", options->files, "The program's sources")
      ->type_name("FILE")
      ->required()
      ->take_all();
  add_choice(
      command, "--wave", {"32", "64"},
      [options](const std::string& text) { options->wave_size = std::stoi(text); },
      "32 follows sm_90, and 64 gfx942 (default 32)");
  options->flags.add_to(command, "Another flag, as in --flag=-lpng or --flag=-std=c++17");
  command.footer(
      "The program's arguments follow --. Its output and exit status are its own.\n\nExamples:\n"
      "  assay run reduce.cu --wave 64\n  assay run main.cpp kernels.hip -I include --wave 64 -- "
      "4096");
  return [options](const Command& passed_through) -> Job {
    const lanes::Compilation compilation = compilation_of(*options);
    Command words = passed_through;
    words.insert(words.begin(), fs::path(compilation.sources.front()).replace_extension());
    become(build_program(compilation), words);
  };
}

}  // namespace assay::cli
