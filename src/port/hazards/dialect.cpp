// Code that nvcc and CUDA's headers accept, and HIP's may reject. Which of it they reject varies
// with the release of ROCm, so each hazard here counts only if the compiler confirms it.
#include "port/hazards/rules.hpp"
#include "port/source/support.hpp"
#include "port/translate/names.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

namespace assay::port {
namespace {

Hazard api_difference(const Place& place, std::string cause, std::string repair,
                      std::vector<Edit> edits) {
  return {.place = place,
          .kind = HazardKind::api_difference,
          .certainty = Certainty::harmless,
          .cause = std::move(cause),
          .repair = std::move(repair),
          .edits = std::move(edits),
          .doubt = Doubt::at_its_line};
}

/// CUDA overloads these calls with templates that take any pointer. HIP's may take only void's.
struct PointerArgument {
  std::string_view call;
  std::size_t position;
  const char* cast;
};

constexpr std::array<PointerArgument, 12> pointer_arguments{{
    {"hipFuncSetAttribute", 0, "(const void*)"},
    {"hipFuncGetAttributes", 1, "(const void*)"},
    {"hipFuncSetCacheConfig", 0, "(const void*)"},
    {"hipFuncSetSharedMemConfig", 0, "(const void*)"},
    {"hipLaunchKernel", 0, "(const void*)"},
    {"hipHostAlloc", 0, "(void**)"},
    {"hipHostGetDevicePointer", 0, "(void**)"},
    {"hipMallocPitch", 0, "(void**)"},
    {"hipMallocAsync", 0, "(void**)"},
    {"hipMallocFromPoolAsync", 0, "(void**)"},
    {"hipGetSymbolAddress", 0, "(void**)"},
    {"hipIpcOpenMemHandle", 0, "(void**)"},
}};

/// A call of the runtime in a form that only CUDA declares.
std::optional<Hazard> missing_overload_at(const SourceText& source, std::size_t index) {
  const std::string_view name = source[index].text;
  if (!name.starts_with("hip") || !source[index + 1].is("(")) {
    return std::nullopt;
  }
  const Place place = place_of(source, index);
  const std::vector<TokenRange> arguments = source.items(index + 1);

  const auto* const pointer = std::ranges::find(pointer_arguments, name, &PointerArgument::call);
  if (pointer != pointer_arguments.end() && pointer->position < arguments.size()) {
    const std::size_t offset = source.offset_of(arguments[pointer->position].begin);
    return api_difference(place, fmt::format("{} has no overload for a typed pointer.", name),
                          fmt::format("Cast it to {}.", pointer->cast),
                          {source.insert(offset, pointer->cast)});
  }
  if (name == "hipStreamWaitEvent" && arguments.size() == 2) {
    const std::size_t offset = source.end_of(arguments.back().end - 1);
    return api_difference(place, "hipStreamWaitEvent has no default for its flags.", "Pass 0.",
                          {source.insert(offset, ", 0")});
  }
  if (name == "hipEventCreate" && arguments.size() == 2) {
    return api_difference(place, "hipEventCreate takes no flags.", "Call hipEventCreateWithFlags.",
                          {source.replace(index, "hipEventCreateWithFlags")});
  }
  if (name == "hipCtxCreate" && arguments.size() == 4) {
    const TokenRange comma_and_parameters{arguments[0].end, arguments[1].end};
    return api_difference(place, "hipCtxCreate does not take CUDA 13's parameters.",
                          "Leave them out.", {source.replace(comma_and_parameters, "")});
  }
  return std::nullopt;
}

/// `#include ""` or `#include <>`.
std::optional<Hazard> empty_include_at(const SourceText& source, std::size_t index) {
  if (!source[index].is("include")) {
    return std::nullopt;
  }
  const Directive* const directive = source.directive_of(index);
  const bool is_empty =
      source[index + 1].is("\"\"") || source.spell({index + 1, index + 3}) == "<>";
  if (directive == nullptr || !is_empty) {
    return std::nullopt;
  }
  return api_difference(place_of(source, index),
                        "hipify-perl leaves this of a header that HIP does not need.",
                        "Leave it out.", {source.replace(*directive, "")});
}

/// `case cudaErrorSomething: return "...";`, in a switch that names errors.
std::optional<Hazard> error_name_case_at(const SourceText& source, std::size_t index) {
  if (!source[index].is("case")) {
    return std::nullopt;
  }
  const TokenRange whole_case{index, index + 6};
  const std::string_view label = source[index + 1].text;
  const bool returns_one_token =
      source[index + 2].is(":") && source[index + 3].is("return") && source[index + 5].is(";");
  // If the case above falls through to this one, it needs this return.
  const bool is_fallen_into = source[index - 1].is(":");
  const bool names_error = label.starts_with("hipError") || looks_like_cuda_name(label);
  if (!returns_one_token || is_fallen_into || !names_error) {
    return std::nullopt;
  }
  return api_difference(place_of(source, index),
                        "HIP has no such error, or gives it the number of another.",
                        "Leave out its case.", {source.replace(whole_case, "")});
}

std::optional<Hazard> grid_constant_at(const SourceText& source, std::size_t index) {
  if (!source[index].is("__grid_constant__")) {
    return std::nullopt;
  }
  return api_difference(place_of(source, index), "HIP has no __grid_constant__.",
                        "Leave it out: AMD reads parameters in place anyway.",
                        {source.replace(index, "")});
}

/// `CUctxCreateParams name = {};`, which CUDA 13's cuCtxCreate takes.
std::optional<Hazard> empty_context_parameters_at(const SourceText& source, std::size_t index) {
  const TokenRange declaration{index, index + 6};
  const TokenRange after_equals{index + 3, declaration.end};
  if (!source[index].is("CUctxCreateParams") || source.spell(after_equals) != "{};") {
    return std::nullopt;
  }
  return api_difference(place_of(source, index), "HIP's contexts have no parameters.",
                        "Leave out these empty ones.", {source.replace(declaration, "")});
}

using IntrinsicNames = std::set<std::string, std::less<>>;

/// NAME, for each port_NAME of the support header intrinsics.h. The header is the only list.
IntrinsicNames supplied_intrinsics() {
  constexpr std::string_view prefix = "port_";
  const std::string header = support_header("intrinsics.h");
  IntrinsicNames names;
  for (const Token& token : compile::tokenize_source(header)) {
    if (token.text.starts_with(prefix)) {
      names.emplace(token.text.substr(prefix.size()));
    }
  }
  return names;
}

/// Calls of CUDA's intrinsics that HIP lacks, altogether or for some types.
void find_missing_intrinsics(const Study& study, Hazards& hazards) {
  const IntrinsicNames supplied = supplied_intrinsics();
  study.for_each_token([&](const SourceText& source, std::size_t index) {
    const std::string_view name = source[index].text;
    const std::string_view bare = name.starts_with("__") ? name.substr(2) : name;
    if (!supplied.contains(bare) || !source[index + 1].is("(")) {
      return;
    }
    const bool is_qualified = source[index - 1].is_any({"::", ".", "->"});
    if (is_qualified || is_declared_at(source, index)) {
      return;  // Another function with the same name.
    }
    const std::string replacement = fmt::format("port_{}", bare);
    hazards.push_back(api_difference(
        place_of(source, index), fmt::format("HIP has no {} for these arguments.", name),
        fmt::format("Call {}, which does what CUDA's does.", replacement),
        {source.replace(index, replacement), include_support(source, "intrinsics.h")}));
  });
}

/// `operator+=(float3& a, float3 b)`, and likewise for -=, *= and /=.
bool is_vector_compound_assignment(const Node& function) {
  static const RE2 compound_assignment("operator[-+*/]=");
  static const RE2 vector_reference("(u?(char|short|int|long|longlong)|float|double)[1-4] &");
  const Nodes parameters = parameters_of(function);
  return RE2::FullMatch(function.name, compound_assignment) && parameters.size() == 2 &&
         RE2::FullMatch(parameters.front()->type, vector_reference);
}

/// Puts a function under #ifndef. No edits if it shares a line with other code.
std::vector<Edit> edits_to_hide_from_amd(const SourceText& source, const Node& function) {
  // A qualifier that is an empty macro, such as __host__, is not part of the function's node.
  std::size_t first = source.token_at(function.begin);
  while (!source[first].starts_line && source[first - 1].is_word()) {
    --first;
  }
  const std::size_t next = source.token_at(function.end);
  if (!source[first].starts_line || !source[next].starts_line) {
    return {};
  }
  return {source.insert(source.offset_of(first),
                        fmt::format("#ifndef __HIP_PLATFORM_AMD__{}", source.line_end())),
          source.insert(function.end, fmt::format("{}#endif", source.line_end()))};
}

/// CUDA's vector types have no operators, so programs define their own, as helper_math.h does.
/// HIP's types have them as members, and the compiler objects at each use of the two.
void find_vector_operators(const Study& study, Hazards& hazards) {
  for (const Node* function : study.code.functions()) {
    const SourceText* const source = study.source_at(function->place);
    const bool is_editable = source != nullptr && !function->is_from_macro();
    if (!is_editable || !is_vector_compound_assignment(*function)) {
      continue;
    }
    std::vector<Edit> edits = edits_to_hide_from_amd(*source, *function);
    if (edits.empty()) {
      continue;
    }
    Hazard hazard =
        api_difference(function->place,
                       "HIP's vector types have this operator already, so its uses are ambiguous.",
                       "Leave it out on AMD.", std::move(edits));
    hazard.doubt = Doubt::elsewhere;
    hazard.trial_group = {TrialGroup::Cause::vector_operator};
    hazards.push_back(std::move(hazard));
  }
}

}  // namespace

void find_dialect_hazards(const Study& study, Hazards& hazards) {
  study.for_each_token([&](const SourceText& source, std::size_t index) {
    for (const auto hazard_at : {empty_include_at, error_name_case_at, grid_constant_at,
                                 empty_context_parameters_at, missing_overload_at}) {
      if (auto hazard = hazard_at(source, index)) {
        hazards.push_back(std::move(*hazard));
      }
    }
  });
  find_missing_intrinsics(study, hazards);
  find_vector_operators(study, hazards);
}

}  // namespace assay::port
