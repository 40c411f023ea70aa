// Tests of macros that only NVIDIA's compiler and headers define.
#include "base/text.hpp"
#include "port/hazards/hazard.hpp"
#include "port/source/support.hpp"

#include <fmt/core.h>

namespace assay::port {
namespace {

/// An #if, its #elif and #else, and its #endif.
using Conditional = std::vector<const Directive*>;

/// In the order in which they open.
std::vector<Conditional> conditionals_of(const SourceText& source) {
  std::vector<Conditional> found;
  std::vector<std::size_t> open;
  for (const Directive& directive : source.directives()) {
    if (directive.name.starts_with("if")) {
      open.push_back(found.size());
      found.push_back({&directive});
    } else if (!open.empty() && (directive.name.starts_with("el") || directive.name == "endif")) {
      found[open.back()].push_back(&directive);
      open.resize(open.size() - (directive.name == "endif" ? 1 : 0));
    }
  }
  return found;
}

struct Branches {
  std::vector<std::size_t> only_on_nvidia;
  std::vector<std::size_t> only_on_amd;
};

Branches branches_of(const Study& study, const SourceText& source, const Conditional& conditional) {
  Branches branches;
  for (std::size_t part = 0; part + 1 < conditional.size(); ++part) {
    for (std::size_t index = conditional[part]->end; index < conditional[part + 1]->begin;
         ++index) {
      const bool is_on_amd = !study.skipped_on_amd.contains(place_of(source, index));
      if (is_on_amd == study.skipped_on_nvidia.contains(place_of(source, index))) {
        (is_on_amd ? branches.only_on_amd : branches.only_on_nvidia).push_back(index);
      }
    }
  }
  return branches;
}

bool has_word(const SourceText& source, const std::vector<std::size_t>& tokens,
              std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(tokens,
                             [&](std::size_t index) { return source[index].is_any(words); });
}

/// A branch that only NVIDIA can compile, beside one that is meant for any GPU.
bool has_portable_fallback(const SourceText& source, const Branches& branches) {
  return !branches.only_on_amd.empty() &&
         has_word(source, branches.only_on_nvidia,
                  {"asm", "__asm", "__asm__", "wmma", "nvcuda", "cuda", "__dp4a", "__dp2a",
                   "__nanosleep", "__pipeline_memcpy_async"}) &&
         !has_word(source, branches.only_on_amd, {"error", "assert", "static_assert", "__trap"});
}

void add_architecture_edits(const SourceText& source, TokenRange range, Hazard& hazard) {
  for (std::size_t index = range.begin; index < range.end; ++index) {
    if (source[index].is("__CUDA_ARCH__")) {
      hazard.edits.push_back(source.replace(index, "PORT_CUDA_ARCH"));
      hazard.edits.push_back(include_support(source, "cuda_macros.h"));
    }
  }
}

Hazard architecture_hazard(const SourceText& source, std::size_t index) {
  return {.place = place_of(source, index),
          .kind = HazardKind::cuda_arch_branch,
          .repair = "Test PORT_CUDA_ARCH, which AMD's device pass defines too."};
}

void judge_conditional(Study& study, const SourceText& source, const Conditional& conditional,
                       Hazards& hazards) {
  const auto test = std::ranges::find_if(conditional, [&](const Directive* directive) {
    return contains(source.spell(*directive), "__CUDA_ARCH__");
  });
  if (test == conditional.end() ||
      study.dead.contains(place_of(source, conditional.front()->begin))) {
    return;
  }
  const Branches branches = branches_of(study, source, conditional);
  Hazard hazard = architecture_hazard(source, (*test)->begin);
  if (branches.only_on_nvidia.empty() && branches.only_on_amd.empty()) {
    return;
  }
  if (has_portable_fallback(source, branches)) {
    for (const std::size_t index : branches.only_on_nvidia) {
      study.dead.insert(place_of(source, index));
    }
    for (const std::size_t index : branches.only_on_amd) {
      study.dead.erase(place_of(source, index));
    }
    hazard.certainty = Certainty::harmless;
    hazard.cause = "AMD takes the portable branch, since it never defines __CUDA_ARCH__.";
    hazard.repair = "None is needed.";
    hazards.push_back(std::move(hazard));
    return;
  }
  const bool has_two = !branches.only_on_nvidia.empty() && !branches.only_on_amd.empty() &&
                       !has_word(source, branches.only_on_amd, {"error", "assert", "__trap"});
  hazard.certainty = has_two ? Certainty::possible : Certainty::likely;
  if (!branches.only_on_amd.empty() ||
      has_word(source, branches.only_on_nvidia, {"__device__", "include", "define"})) {
    hazard.doubt = Doubt::elsewhere;
  }
  hazard.cause =
      branches.only_on_amd.empty()
          ? "HIP on AMD never defines __CUDA_ARCH__, so this code is silently compiled out."
          : "HIP on AMD never defines __CUDA_ARCH__, so device code takes the branch "
            "that is meant for the host or for old GPUs.";
  for (const Directive* directive : conditional) {
    add_architecture_edits(source, *directive, hazard);
  }
  hazards.push_back(std::move(hazard));
}

struct ToolkitMacro {
  std::string_view name;
  std::string_view replacement;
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

}  // namespace

void find_architecture_branches(Study& study, Hazards& hazards) {
  study.dead = study.skipped_on_nvidia;
  for (const SourceText* source : study.files) {
    for (const Conditional& conditional : conditionals_of(*source)) {
      judge_conditional(study, *source, conditional, hazards);
    }
  }
  study.for_each_token([&](const SourceText& source, std::size_t index) {
    const Directive* const directive = source.directive_of(index);
    if (source[index].is("__CUDA_ARCH__") &&
        (directive == nullptr || directive->name == "define")) {
      Hazard& hazard = hazards.emplace_back(architecture_hazard(source, index));
      hazard.certainty = Certainty::possible;
      hazard.cause = "HIP on AMD never defines __CUDA_ARCH__.";
      hazard.doubt = Doubt::elsewhere;
      add_architecture_edits(source, {index, index + 1}, hazard);
    }
  });
}

void find_toolkit_macros(const Study& study, Hazards& hazards) {
  study.for_each_token([&](const SourceText& source, std::size_t index) {
    const auto* const macro =
        std::ranges::find(toolkit_macros, source[index].text, &ToolkitMacro::name);
    if (macro == toolkit_macros.end() || source[index - 1].is("define")) {
      return;
    }
    // HIP has one type of error for both APIs, so a file's branches for the two would collide.
    if (macro->name == "__cuda_cuda_h__" && contains(source.text(), "__DRIVER_TYPES_H__")) {
      return;
    }
    const bool is_ours = macro->replacement.starts_with("PORT_");
    Hazard hazard{.place = place_of(source, index),
                  .kind = HazardKind::toolkit_macro,
                  .certainty = Certainty::possible,
                  .cause = fmt::format("HIP does not define {}.", macro->name),
                  .repair = fmt::format("Use {}.", macro->replacement),
                  .edits = {source.replace(index, std::string(macro->replacement))},
                  .doubt = Doubt::elsewhere,
                  .tests_header_guard = macro->is_header_guard};
    if (is_ours) {
      hazard.edits.push_back(include_support(source, "cuda_macros.h"));
    }
    hazards.push_back(std::move(hazard));
  });
}

}  // namespace assay::port
