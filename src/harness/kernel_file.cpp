#include "harness/kernel_file.hpp"

#include "base/error.hpp"
#include "compile/compile_database.hpp"

namespace assay {
namespace {

compile::Language language_of_file(const fs::path& file) {
  if (std::error_code ignored; !fs::is_regular_file(file, ignored)) {
    throw bad_input("there is no file {}; check the path", file.string());
  }
  if (is_python_file(file.string())) {
    throw bad_input("{} is a Python file, which only bench and check take", file.string());
  }
  const auto language = compile::language_of(file);
  if (!language) {
    throw bad_input("{} is not a kernel file; name a .cu, .hip, .cpp or .py file", file.string());
  }
  return *language;
}

}  // namespace

KernelFile::KernelFile(const fs::path& name, const CompileOptions& options)
    : language(language_of_file(name)),
      path(fs::canonical(name)),
      flags(compile::with_absolute_paths(options.flags, folder)) {
  if (options.project_build) {
    const auto project = compile::flags_from_database(*options.project_build, path);
    folder = project.folder;
    flags.insert(flags.begin(), project.flags.begin(), project.flags.end());
  }
}

compile::Compilation KernelFile::job_for(const std::string& architecture) const {
  return {path, folder, compile::find_compiler(language, architecture),
          compile::make_recipe(language, flags, architecture)};
}

}  // namespace assay
