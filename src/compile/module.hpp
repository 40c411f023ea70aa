// Makes a loadable module of a kernel file.
#pragma once

#include "base/files.hpp"
#include "compile/compiler.hpp"
#include "compile/recipe.hpp"
#include "record/environment.hpp"

#include <functional>
#include <string>
#include <vector>

namespace assay::compile {

struct Compilation {
  fs::path source;  ///< Absolute.
  fs::path folder;  ///< Where the compiler runs.
  Compiler compiler;
  Recipe recipe;
};

struct CompiledModule {
  fs::path path;
  std::vector<FileHash> inputs;  ///< The source, and every header of it or of a further source.
  std::vector<FileHash> linked;  ///< The user's further sources, objects and libraries.
  std::string warnings;
};

/// Runs the job's compiler with its flags and `arguments`, past the cache. Returns what it printed,
/// or throws that the source does not compile.
std::string run_compiler(const Compilation& job, const Command& arguments);

/// Compiles each source of which the cache holds no object built the same way from the same file
/// contents. `on_compile` is called once, before the first of those.
CompiledModule compile_module(const Compilation& job, const fs::path& cache,
                              const std::function<void()>& on_compile);

}  // namespace assay::compile
