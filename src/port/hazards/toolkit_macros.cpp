// Macros that only nvcc and CUDA's headers define. hipify leaves them alone, so a test such as
// `#if CUDART_VERSION >= 11000` is silently false on AMD.
#include "base/text.hpp"
#include "port/hazards/rules.hpp"
#include "port/source/support.hpp"

#include <fmt/core.h>

namespace assay::port {
namespace {

struct ToolkitMacro {
  std::string_view name;
  std::string_view replacement;  ///< HIP's own macro, or a PORT_ one from cuda_macros.h.

  /// Helper headers, such as the CUDA samples' helper_cuda.h, test a guard to learn whether a
  /// library's header has been included, and declare nothing for that library otherwise.
  bool is_header_guard = false;
};

constexpr std::array<ToolkitMacro, 14> toolkit_macros{{
    {"__DRIVER_TYPES_H__", "HIP_INCLUDE_HIP_HIP_RUNTIME_API_H", true},
    {"__CUDA_RUNTIME_H__", "HIP_INCLUDE_HIP_HIP_RUNTIME_API_H", true},
    {"__CUDA_RUNTIME_API_H__", "HIP_INCLUDE_HIP_HIP_RUNTIME_API_H", true},
    {"__cuda_cuda_h__", "HIP_INCLUDE_HIP_HIP_RUNTIME_API_H", true},
    {"CUBLAS_API_H_", "HIPBLAS_H", true},
    {"CURAND_H_", "HIPRAND_H_", true},
    {"_CUFFT_H_", "HIPFFT_H_", true},
    {"__NVCC__", "__HIPCC__"},
    {"CUDART_VERSION", "PORT_CUDA_VERSION"},
    {"CUDA_VERSION", "PORT_CUDA_VERSION"},
    {"__CUDACC_VER_MAJOR__", "PORT_CUDA_MAJOR"},
    {"__CUDACC_VER_MINOR__", "PORT_CUDA_MINOR"},
    {"CUDART_CB", "PORT_CALLBACK"},
    {"CUDA_CB", "PORT_CALLBACK"},
}};

/// A file may have one section for the runtime API and another for the driver API. HIP has a
/// single error type for both, so enabling both sections would define the same functions twice.
bool would_duplicate_runtime_section(const SourceText& source, const ToolkitMacro& macro) {
  return macro.name == "__cuda_cuda_h__" && contains(source.text(), "__DRIVER_TYPES_H__");
}

Hazard toolkit_macro_hazard(const SourceText& source, std::size_t index,
                            const ToolkitMacro& macro) {
  const TrialGroup::Cause cause =
      macro.is_header_guard ? TrialGroup::Cause::header_guard : TrialGroup::Cause::toolkit_macro;
  Hazard hazard{.place = place_of(source, index),
                .kind = HazardKind::toolkit_macro,
                .certainty = Certainty::possible,
                .cause = fmt::format("HIP does not define {}.", macro.name),
                .repair = fmt::format("Use {}.", macro.replacement),
                .edits = {source.replace(index, std::string(macro.replacement))},
                .doubt = Doubt::elsewhere,
                .trial_group = {cause, macro.replacement}};
  if (macro.replacement.starts_with("PORT_")) {
    hazard.edits.push_back(include_support(source, "cuda_macros.h"));
  }
  return hazard;
}

}  // namespace

void find_toolkit_macros(const Study& study, Hazards& hazards) {
  study.for_each_token([&](const SourceText& source, std::size_t index) {
    const auto* const macro =
        std::ranges::find(toolkit_macros, source[index].text, &ToolkitMacro::name);
    if (macro == toolkit_macros.end()) {
      return;
    }
    const bool is_users_definition = source[index - 1].is("define");
    if (!is_users_definition && !would_duplicate_runtime_section(source, *macro)) {
      hazards.push_back(toolkit_macro_hazard(source, index, *macro));
    }
  });
}

}  // namespace assay::port
