#include "toolchain/compiler.hpp"

#include "base/error.hpp"
#include "base/process.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <map>

namespace assay::toolchain {
namespace {

fs::path find_first(const char* variable, const std::vector<std::string>& candidates,
                    std::string_view remedy) {
  if (const auto named = environment_variable(variable)) {
    if (const auto path = find_program(*named)) {
      return *path;
    }
    throw missing("{} names {}, which is not a program; correct or unset it", variable, *named);
  }
  for (const std::string& candidate : candidates) {
    if (const auto path = find_program(candidate)) {
      return *path;
    }
  }
  throw missing("{} was not found; {}, or set {}", candidates.front(), remedy, variable);
}

std::string version_of(const fs::path& program) {
  const ProcessOutput output = run_process({program, "--version"});
  const std::vector<std::string> lines = split(output.text, "\n");
  if (!output.succeeded || lines.empty()) {
    throw missing("{} does not run: {}", program.string(), trim(output.text));
  }
  // nvcc opens with a copyright notice.
  const auto release = std::ranges::find_if(
      lines, [](const std::string& line) { return line.starts_with("Cuda compilation tools"); });
  return release != lines.end() ? *release : lines.front();
}

}  // namespace

std::optional<Language> language_of(const fs::path& file) {
  static const std::map<std::string, Language> by_extension{
      {".cpp", Language::cxx}, {".cc", Language::cxx},  {".cxx", Language::cxx},
      {".cu", Language::cuda}, {".hip", Language::hip},
  };
  const auto found = by_extension.find(lower_case(file.extension().string()));
  return found != by_extension.end() ? std::optional(found->second) : std::nullopt;
}

Compiler find_compiler(Language language) {
  if (language == Language::hip) {
    throw missing("this build has no HIP back end, so it cannot run .hip files");
  }
  const std::string toolkit = environment_variable("CUDA_HOME").value_or("/usr/local/cuda");
  const fs::path path =
      language == Language::cuda
          ? find_first("CUDACXX", {"nvcc", toolkit + "/bin/nvcc"}, "install the CUDA toolkit")
          : find_first("CXX", {"c++", "g++", "clang++"}, "install g++");
  return {language, path, version_of(path)};
}

}  // namespace assay::toolchain
