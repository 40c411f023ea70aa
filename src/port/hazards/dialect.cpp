// Code that nvcc and CUDA's headers accept, and HIP's may reject. Which of it they reject varies
// with the release of ROCm, so each hazard here counts only if the compiler confirms it.
#include "base/regex.hpp"
#include "port/hazards/rules.hpp"
#include "port/source/support.hpp"
#include "port/translate/names.hpp"

#include <fmt/core.h>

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

/// `warpSize` as a whole argument of std::min or std::max, which want two of one type.
std::optional<Hazard> deduced_warp_size_at(const SourceText& source, std::size_t index) {
  if (!source[index].is_any({"min", "max"}) || !source[index - 1].is("::") ||
      !source[index + 1].is("(")) {
    return std::nullopt;
  }
  for (const TokenRange& argument : source.items(index + 1)) {
    if (source.spell(argument) == "warpSize") {
      return api_difference(place_of(source, index), "HIP's warpSize is an object, and no int.",
                            "Name the type.", {source.insert(source.end_of(index), "<int>")});
    }
  }
  return std::nullopt;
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

/// The support header that has port_NAME, by NAME. The headers are the only list.
std::map<std::string, const char*, std::less<>> supplied_intrinsics() {
  constexpr std::string_view prefix = "port_";
  std::map<std::string, const char*, std::less<>> headers;
  for (const char* header : {"intrinsics.h", "halves.h", "bfloat16.h", "rounding.h", "simd.h"}) {
    const std::string text = support_header(header);
    for (const Token& token : compile::tokenize_source(text)) {
      if (!token.text.starts_with(prefix)) {
        continue;
      }
      const std::string name(token.text.substr(prefix.size()));
      // A row of simd.h's table defines the forms for two and for four parts.
      const bool is_simd = header == std::string_view("simd.h");
      headers[is_simd ? name + "2" : name] = header;
      headers[is_simd ? name + "4" : name] = header;
    }
  }
  return headers;
}

/// Calls of CUDA's intrinsics that HIP lacks, altogether or for some types.
void find_missing_intrinsics(const Study& study, Hazards& hazards) {
  const auto supplied = supplied_intrinsics();
  study.for_each_token([&](const SourceText& source, std::size_t index) {
    const std::string_view name = source[index].text;
    const auto found = supplied.find(name.starts_with("__") ? name.substr(2) : name);
    // Of other words, such as powf and nanosleep, only the form with underscores is CUDA's.
    static const RE2 cudas_name("__.*|atomic.*|make_.*|(u|ll|ull)?(min|max)");
    if (found == supplied.end() || !source[index + 1].is("(") || !full_match(name, cudas_name)) {
      return;
    }
    const bool is_qualified = source[index - 1].is_any({"::", ".", "->"});
    if (is_qualified || is_declared_at(source, index)) {
      return;  // Another function with the same name.
    }
    const std::string replacement = "port_" + found->first;
    Hazard& hazard = hazards.emplace_back(api_difference(
        place_of(source, index), fmt::format("HIP has no {} for these arguments.", name),
        fmt::format("Call {}, which does what CUDA's does.", replacement),
        {source.replace(index, replacement), include_support(source, found->second)}));
    if (name == "atomicAdd") {
      hazard.error_subject = name;  // It is on many lines that fail for another reason.
    }
  });
}

/// nvcc includes some of the standard headers unasked.
void find_missing_includes(const Study& study, Hazards& hazards) {
  static const std::array<std::pair<RE2, const char*>, 7> headers{{
      {"mem(set|cpy|cmp|move)|str(len|n?cmp|n?cpy|n?cat|r?chr|str|tok|dup|error)", "string.h"},
      {"time|clock|CLOCKS_PER_SEC|clock_gettime", "time.h"},
      {"assert", "assert.h"},
      {"f?printf|stderr", "stdio.h"},
      {"(U?(INT|LONG|LLONG|SHRT|CHAR))_(MIN|MAX)|CHAR_BIT", "limits.h"},
      {"isdigit|isalpha|isspace|toupper|tolower", "ctype.h"},
      {"numeric_limits", "limits"},
  }};
  std::set<std::pair<Place, std::string_view>> seen;
  study.for_each_token([&](const SourceText& source, std::size_t index) {
    const std::string_view name = source[index].text;
    if (!source[index].is_word()) {
      return;
    }
    for (const auto& [names, header] : headers) {
      if (full_match(name, names) && seen.emplace(place_of(source, index), name).second) {
        Hazard hazard = api_difference(
            place_of(source, index),
            fmt::format("nvcc declares {} unasked, and HIP's compiler does not.", name),
            fmt::format("Include <{}>.", header),
            {source.add_directive(fmt::format("#include <{}>", header))});
        hazard.error_subject = name;
        hazards.push_back(std::move(hazard));
      }
    }
  });
}

/// `operator+=(float3& a, float3 b)` or `operator*(float2 a, float2 b)`, and their like.
bool is_vector_operator(const Node& function) {
  static const RE2 name("operator[-+*/]=?");
  static const RE2 vector("(const )?(u?(char|short|int|long|longlong)|float|double)[1-4]( &)?");
  const Nodes parameters = parameters_of(function);
  if (!full_match(function.name, name) || parameters.size() != 2) {
    return false;
  }
  const bool assigns = function.name.ends_with('=');
  const bool is_product = function.name == "operator*" || function.name == "operator/";
  return full_match(parameters.front()->type, vector) &&
         (assigns || (is_product && full_match(parameters.back()->type, vector)));
}

/// CUDA's vector types have no operators, so programs define their own, as helper_math.h does.
/// HIP's types have some as members or friends, and the compiler objects at each use of the two.
/// The program's may mean something else, such as a complex product, so it must be the one called.
void find_vector_operators(const Study& study, Hazards& hazards) {
  for (const Node* function : study.code.functions()) {
    const SourceText* const source = study.source_at(function->place);
    if (source == nullptr || function->is_from_macro() || !is_vector_operator(*function) ||
        (*source)[source->token_at(function->begin)].is("template")) {
      continue;
    }
    Hazard hazard = api_difference(
        function->place, "HIP's vector types have this operator too, so its uses are ambiguous.",
        "Mark it PORT_PREFERRED, which has the compiler choose it.",
        {source->insert(function->begin, "PORT_PREFERRED "),
         include_support(*source, "cuda_macros.h")});
    hazard.doubt = Doubt::elsewhere;
    hazard.trial_group = {TrialGroup::Cause::vector_operator};
    hazards.push_back(std::move(hazard));
  }
}

}  // namespace

void find_dialect_hazards(const Study& study, Hazards& hazards) {
  study.for_each_token([&](const SourceText& source, std::size_t index) {
    for (const auto hazard_at :
         {empty_include_at, error_name_case_at, grid_constant_at, deduced_warp_size_at,
          empty_context_parameters_at, missing_overload_at}) {
      if (auto hazard = hazard_at(source, index)) {
        hazards.push_back(std::move(*hazard));
      }
    }
  });
  find_missing_intrinsics(study, hazards);
  find_missing_includes(study, hazards);
  find_vector_operators(study, hazards);
}

}  // namespace assay::port
