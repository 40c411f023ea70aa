#include "base/text.hpp"
#include "port/translate/translate.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <array>

namespace assay::port {
namespace {

// The sources keep their names, and CMake takes only .hip for HIP unless it is told.
constexpr std::string_view cu_is_hip = R"cmake(
# The .cu files of this folder's targets are HIP.
get_directory_property(hip_targets BUILDSYSTEM_TARGETS)
foreach(hip_target IN LISTS hip_targets)
  get_target_property(hip_sources ${hip_target} SOURCES)
  list(FILTER hip_sources INCLUDE REGEX "\\.cu$")
  set_source_files_properties(${hip_sources} PROPERTIES LANGUAGE HIP)
endforeach()
add_compile_definitions(__HIP_PLATFORM_AMD__)
)cmake";

// Those of nvcc's flags that clang lacks, and with which it behaves the same.
constexpr const char* nvcc_flags =
    R"re( ?(?:--?(?:generate-line-info|lineinfo|(?:expt-)?extended-lambda|expt-relaxed-constexpr|)re"
    R"re(Wno-deprecated-gpu-targets|forward-unknown-to-host-compiler|Xcompiler[= ]|)re"
    R"re((?:arch|gencode|generate-code|gpu-architecture|Xptxas|ptxas-options|maxrregcount|diag-suppress)[= ][^\s">)]+)))re";

void translate_command(std::string& line, const std::string& architecture) {
  const std::array<std::pair<const char*, std::string>, 17> rewrites{{
      {R"((?i)\bfind_package(\s*)\(\s*CUDAToolkit\b[^)]*\))", R"(find_package\1(hip REQUIRED))"},
      {R"((?i)\bfind_package(\s*)\(\s*CUDA\b[^)]*\))", R"(enable_language\1(HIP))"},
      {R"((?i)\bcuda_(add_executable|add_library|include_directories)\b)", R"(\1)"},
      {R"(\b((?:CMAKE_)?)CUDA_ARCHITECTURES\s+(?:"[^"]*"|(?:\s*(?:\d[\w;-]*|native|all[\w-]*|OFF))+))",
       R"(\1HIP_ARCHITECTURES )" + architecture},
      {R"((?i)set_target_properties\s*\(\s*(\S+)\s+PROPERTIES\s+CUDA_SEPARABLE_COMPILATION\s+(?:ON|TRUE)\s*\))",
       "target_compile_options(\\1 PRIVATE $<$<COMPILE_LANGUAGE:HIP>:-fgpu-rdc>)\n"
       "target_link_options(\\1 PRIVATE -fgpu-rdc)"},
      {R"(\bCUDA_NVCC_FLAGS\b)", "CMAKE_HIP_FLAGS"},
      {R"(\bCMAKE_CUDA_)", "CMAKE_HIP_"},
      {R"(\bCUDA_(STANDARD|EXTENSIONS|ARCHITECTURES))", R"(HIP_\1)"},
      {R"(\bcuda_std_)", "hip_std_"},
      {R"(\bCUDA::(?:cudart(?:_static)?|cuda_driver|toolkit)\b)", "hip::host"},
      {R"(\bCUDA::cu(blas|rand|fft|sparse|solver)(?:_static)?\b)", R"(hip\1)"},
      {R"(\bCUDA::nvrtc\b)", "hiprtc"},
      {R"(\$\{CUDA(?:Toolkit)?_INCLUDE_DIRS\})", "${hip_INCLUDE_DIRS}"},
      {R"(((?:LANGUAGE|LANG_AND_ID)[:\s]\s*)CUDA\b)", R"(\1HIP)"},
      {R"(--?use_fast_math\b)", "-ffast-math"},
      {R"(([\s":])-G\b)", R"(\1-g)"},
      {nvcc_flags, ""},
  }};
  for (const auto& [pattern, replacement] : rewrites) {
    RE2::GlobalReplace(&line, RE2(pattern, RE2::Latin1), replacement);
  }
}

}  // namespace

std::string translate_cmake(const std::string& text, const std::string& architecture) {
  static const RE2 piece(R"re(((?:[^#"]|"(?:[^"\\]|\\.)*")*)(#[^\n]*|"|$))re", RE2::Latin1);
  static const RE2 language(
      R"((?i)\b((?:project\s*\(\s*[^\s)]+\s|enable_language\s*\(|check_language\s*\()[^)]*?)\bCUDA\b)",
      RE2::Latin1);
  std::string translated;
  std::string commands;
  std::string comment;
  for (re2::StringPiece rest(text);
       !rest.empty() && RE2::Consume(&rest, piece, &commands, &comment);) {
    RE2::GlobalReplace(&commands, language, R"(\1HIP)");
    translate_command(commands, architecture);
    translated += commands + comment;
  }
  const bool adds_targets = RE2::PartialMatch(translated, R"((?i)add_(executable|library)\s*\()");
  return adds_targets && (translated != text || contains(text, ".cu"))
             ? translated + std::string(cu_is_hip)
             : translated;
}

}  // namespace assay::port
