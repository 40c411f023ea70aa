#include "compile/compiler.hpp"

#include "base/error.hpp"
#include "base/layout.hpp"
#include "base/process.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <map>

namespace assay::compile {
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
  // nvcc opens with a copyright notice, and hipcc with the version of HIP.
  const auto release = std::ranges::find_if(lines, [](const std::string& line) {
    return line.starts_with("Cuda compilation tools") || contains(line, "clang version");
  });
  return release != lines.end() ? *release : lines.front();
}

std::vector<std::string> nvcc_candidates() {
  return {"nvcc", environment_variable("CUDA_HOME").value_or("/usr/local/cuda") + "/bin/nvcc"};
}

/// ROCm's own, else a plain clang with the device libraries that scripts/install-hip fetches.
Compiler find_amd_compiler() {
  const fs::path libraries = environment_variable("HIP_DEVICE_LIB_PATH")
                                 .value_or(layout::module("device-hip").replace_filename("amdgcn"));
  std::vector<std::string> candidates{rocm_folder() / "bin/hipcc", "hipcc"};
  if (fs::exists(libraries)) {
    candidates.insert(candidates.begin() + 1, "clang++-22");
  }
  const fs::path path = find_first("HIPCXX", candidates, "install ROCm or what assay doctor lists");
  Compiler compiler{Language::hip, path, version_of(path)};
  if (path.filename() == "clang++-22") {
    // Without them every kernel would seem not to build.
    for (const char* const helper : {"clang-offload-bundler", "ld.lld", "llvm-objcopy"}) {
      if (!fs::exists(fs::canonical(path).replace_filename(helper)) && !find_program(helper)) {
        throw missing("clang++-22 needs {}; apt install clang-tools-22 lld-22 llvm-22", helper);
      }
    }
    compiler.own_flags = {"--rocm-path=/usr", "--rocm-device-lib-path=" + libraries.string()};
  }
  return compiler;
}

}  // namespace

bool has_nvcc() {
  return environment_variable("CUDACXX") ||
         std::ranges::any_of(nvcc_candidates(), [](const std::string& name) {
           return find_program(name).has_value();
         });
}

std::vector<std::string> gcc_header_flags() {
  static const std::string folder = trim(run_process({"g++", "-print-file-name=include"}).text);
  return {"-idirafter", folder};
}

fs::path rocm_folder() { return environment_variable("ROCM_PATH").value_or("/opt/rocm"); }

std::optional<Language> language_of(const fs::path& file) {
  static const std::map<std::string, Language> by_extension{
      {".cpp", Language::cxx}, {".cc", Language::cxx},  {".cxx", Language::cxx},
      {".cu", Language::cuda}, {".hip", Language::hip},
  };
  const auto found = by_extension.find(lower_case(file.extension().string()));
  return found != by_extension.end() ? std::optional(found->second) : std::nullopt;
}

Compiler find_compiler(Language language, std::string_view architecture) {
  if (language == Language::cxx) {
    const fs::path path = find_first("CXX", {"c++", "g++", "clang++"}, "install g++");
    return {language, path, version_of(path)};
  }
  if (is_amd(architecture)) {
    return find_amd_compiler();
  }
  const fs::path path = find_first("CUDACXX", nvcc_candidates(), "install the CUDA toolkit");
  return {Language::cuda, path, version_of(path)};
}

std::optional<fs::path> find_nvidia_program(const std::string& name) {
  const auto on_path = find_program(name);
  return on_path ? on_path
                 : find_program(environment_variable("CUDA_HOME").value_or("/usr/local/cuda") +
                                "/bin/" + name);
}

}  // namespace assay::compile
