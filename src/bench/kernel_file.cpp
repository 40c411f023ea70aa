#include "bench/kernel_file.hpp"

#include "base/error.hpp"
#include "toolchain/compile_database.hpp"

namespace assay {
namespace {

toolchain::Language language_of_file(const fs::path& file) {
  if (std::error_code ignored; !fs::is_regular_file(file, ignored)) {
    throw bad_input("there is no file {}; check the path", file.string());
  }
  const auto language = toolchain::language_of(file);
  if (!language) {
    throw bad_input("{} is not a kernel file; name a .cu, .hip or .cpp file", file.string());
  }
  return *language;
}

}  // namespace

KernelFile::KernelFile(const fs::path& name, const CompileOptions& options)
    : language(language_of_file(name)),
      path(fs::canonical(name)),
      flags(toolchain::with_absolute_paths(options.flags, folder)) {
  if (options.project_build) {
    const auto project = toolchain::flags_from_database(*options.project_build, path);
    folder = project.folder;
    flags.insert(flags.begin(), project.flags.begin(), project.flags.end());
  }
}

toolchain::CompileJob KernelFile::job_for(const std::string& architecture) const {
  return {path, folder, toolchain::find_compiler(language, architecture),
          toolchain::make_recipe(language, flags, architecture)};
}

}  // namespace assay
