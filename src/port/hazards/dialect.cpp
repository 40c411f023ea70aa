// What nvcc and its headers take, and HIP's may not. That varies with the release, so each of these
// counts only if the compiler objects.
#include "base/text.hpp"
#include "port/hazards/hazard.hpp"
#include "port/source/support.hpp"
#include "port/translate/names.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

namespace assay::port {
namespace {

void add_doubt(Hazards& hazards, const Place& place, std::string cause, std::string repair,
               std::vector<Edit> edits, Doubt doubt = Doubt::at_its_line) {
  hazards.push_back({.place = place,
                     .kind = HazardKind::api_difference,
                     .certainty = Certainty::harmless,
                     .cause = std::move(cause),
                     .repair = std::move(repair),
                     .edits = std::move(edits),
                     .doubt = doubt});
}

/// An argument that CUDA's templates convert, and HIP's plain functions do not.
struct Conversion {
  std::string_view call;
  std::size_t argument;
  const char* cast;
};

constexpr std::array<Conversion, 12> conversions{{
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

void find_in_call(const SourceText& source, std::size_t index, Hazards& hazards) {
  const std::string_view name = source[index].text;
  const std::vector<TokenRange> arguments = source.items(index + 1);
  if (const auto* const conversion = std::ranges::find(conversions, name, &Conversion::call);
      conversion != conversions.end() && conversion->argument < arguments.size()) {
    add_doubt(
        hazards, place_of(source, index),
        fmt::format("{} has no overload for a typed pointer.", name),
        fmt::format("Cast it to {}.", conversion->cast),
        {source.insert(source.offset_of(arguments[conversion->argument].begin), conversion->cast)});
  } else if (name == "hipStreamWaitEvent" && arguments.size() == 2) {
    add_doubt(hazards, place_of(source, index), "hipStreamWaitEvent has no default for its flags.",
              "Pass 0.", {source.insert(source.end_of(arguments.back().end - 1), ", 0")});
  } else if (name == "hipEventCreate" && arguments.size() == 2) {
    add_doubt(hazards, place_of(source, index), "hipEventCreate takes no flags.",
              "Call hipEventCreateWithFlags.", {source.replace(index, "hipEventCreateWithFlags")});
  } else if (name == "hipCtxCreate" && arguments.size() == 4) {
    add_doubt(hazards, place_of(source, index), "hipCtxCreate does not take CUDA 13's parameters.",
              "Leave them out.", {source.replace({arguments[0].end, arguments[1].end}, "")});
  }
}

/// `case cudaErrorSomething: return "...";` in a table of errors' names.
void find_error_case(const SourceText& source, std::size_t index, Hazards& hazards) {
  const std::string_view name = source[index + 1].text;
  if (source[index + 2].is(":") && source[index + 3].is("return") && source[index + 5].is(";") &&
      !source[index - 1].is(":") && (name.starts_with("hipError") || looks_like_cuda_name(name))) {
    add_doubt(hazards, place_of(source, index),
              "HIP has no such error, or gives it the number of another.", "Leave out its case.",
              {source.replace({index, index + 6}, "")});
  }
}

void find_intrinsics(const Study& study, Hazards& hazards) {
  const std::string header = support_header("intrinsics.h");
  std::set<std::string_view> supplied;
  for (const Token& token : compile::tokenize_source(header)) {
    if (token.text.starts_with("port_")) {
      supplied.insert(token.text.substr(5));
    }
  }
  study.for_each_token([&](const SourceText& source, std::size_t index) {
    const std::string_view name = source[index].text;
    const std::string_view bare = name.substr(name.starts_with("__") ? 2 : 0);
    if (supplied.contains(bare) && source[index + 1].is("(") && !is_declared_at(source, index) &&
        !source[index - 1].is_any({"::", ".", "->"})) {
      add_doubt(hazards, place_of(source, index),
                fmt::format("HIP has no {} for these arguments.", name),
                fmt::format("Call port_{}, which does what CUDA's does.", bare),
                {source.replace(index, fmt::format("port_{}", bare)),
                 include_support(source, "intrinsics.h")});
    }
  });
}

/// CUDA's vector types have no operators, so programs bring their own.
void find_vector_operators(const Study& study, Hazards& hazards) {
  for (const Node* function : study.code.functions()) {
    const Nodes parameters = parameters_of(*function);
    if (!RE2::FullMatch(function->name, "operator[-+*/]=") || parameters.size() != 2 ||
        function->is_from_macro() ||
        !RE2::FullMatch(parameters[0]->type,
                        R"((u?(char|short|int|long|longlong)|float|double)[1-4] &)") ||
        !study.sources.contains(function->place.file)) {
      continue;
    }
    const SourceText& source = study.sources.at(function->place.file);
    std::size_t first = source.token_at(function->begin);
    while (!source[first].starts_line && source[first - 1].is_word()) {
      --first;
    }
    if (source[first].starts_line && source[source.token_at(function->end)].starts_line) {
      add_doubt(hazards, function->place,
                "HIP's vector types have this operator already, so its uses are ambiguous.",
                "Leave it out on AMD.",
                {source.insert(source.offset_of(first),
                               fmt::format("#ifndef __HIP_PLATFORM_AMD__{}", source.line_end())),
                 source.insert(function->end, fmt::format("{}#endif", source.line_end()))},
                Doubt::elsewhere);
    }
  }
}

}  // namespace

void find_dialect_hazards(const Study& study, Hazards& hazards) {
  study.for_each_token([&](const SourceText& source, std::size_t index) {
    if (source[index].is("include") && source.directive_of(index) != nullptr &&
        (source[index + 1].is("\"\"") || source.spell({index + 1, index + 3}) == "<>")) {
      add_doubt(hazards, place_of(source, index),
                "hipify-perl leaves this of a header that HIP does not need.", "Leave it out.",
                {source.replace(*source.directive_of(index), "")});
    } else if (source[index].is("case")) {
      find_error_case(source, index, hazards);
    } else if (source[index].is("__grid_constant__")) {
      add_doubt(hazards, place_of(source, index), "HIP has no __grid_constant__.",
                "Leave it out: AMD reads parameters in place anyway.", {source.replace(index, "")});
    } else if (source[index].is("CUctxCreateParams") &&
               source.spell({index + 3, index + 6}) == "{};") {
      add_doubt(hazards, place_of(source, index), "HIP's contexts have no parameters.",
                "Leave out these empty ones.", {source.replace({index, index + 6}, "")});
    } else if (source[index].text.starts_with("hip") && source[index + 1].is("(")) {
      find_in_call(source, index, hazards);
    }
  });
  find_intrinsics(study, hazards);
  find_vector_operators(study, hazards);
}

}  // namespace assay::port
