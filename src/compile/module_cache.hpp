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
  std::vector<FileHash> inputs;  ///< The source and every header that it included.
  std::string warnings;
};

/// Returns what it printed. If it fails, throws that the source "does not `outcome`".
std::string run_compiler(const Compilation& job, const Command& arguments, const char* outcome);

/// Compiles unless the cache holds a module built the same way from the same file contents.
/// `on_compile` is called first if it must.
CompiledModule compile_module(const Compilation& job, const fs::path& cache,
                              const std::function<void()>& on_compile);

}  // namespace assay::compile
