// The rewrite works on tokens and not on the syntax tree, so that it also reaches macros, unused
// templates and skipped branches of #if.
#include "port/hazards/logical_warps.hpp"

#include "base/text.hpp"
#include "port/hazards/intrinsics.hpp"
#include "port/hazards/study.hpp"
#include "port/source/support.hpp"

#include <fmt/core.h>

namespace assay::port {
namespace {

/// `warp32::shfl_sync` for `__shfl_sync`.
std::string logical_name_of(std::string_view intrinsic) {
  return fmt::format("warp32::{}", intrinsic.substr(2));
}

using PropertyNames = std::set<std::string_view>;

/// The variables and members that are declared as hipDeviceProp_t, or as pointers or containers.
PropertyNames device_property_names_in(const std::vector<const SourceText*>& files) {
  PropertyNames names;
  for (const SourceText* file : files) {
    const SourceText& source = *file;
    for (std::size_t index = 0; index < source.size(); ++index) {
      if (!source[index].is("hipDeviceProp_t")) {
        continue;
      }
      std::size_t name = index + 1;
      while (source[name].is_any({"*", "&", "const", ">"})) {
        ++name;
      }
      names.insert(source[name].text);
    }
  }
  return names;
}

/// All of `hipDeviceGetAttribute(&size, hipDeviceAttributeWarpSize, device)`, from its first token.
std::optional<TokenRange> wave_size_query_at(const SourceText& source, std::size_t index) {
  if (!source[index].is("hipDeviceGetAttribute")) {
    return std::nullopt;
  }
  const std::size_t open = index + 1;
  const std::vector<TokenRange> arguments = source.items(open);
  if (arguments.size() != 3 || !source[arguments[1].begin].is("hipDeviceAttributeWarpSize")) {
    return std::nullopt;
  }
  return TokenRange{index, source.partner(open) + 1};
}

/// The name that a `.` or `->` applies to: the `a` of `a.`, `a[i].` or `a().`.
std::size_t object_name_before(const SourceText& source, std::size_t dot) {
  const std::size_t last = dot - 1;
  if (!source[last].is_any({"]", ")"})) {
    return last;
  }
  // A bracket with no partner gives size(), and the search must still move backwards.
  const std::size_t open = std::min(source.partner(last), last);
  return open - 1;
}

/// All of `properties.warpSize` or `gpus[i].properties->warpSize`, from its last token.
std::optional<TokenRange> wave_size_property_at(const SourceText& source, std::size_t index,
                                                const PropertyNames& properties) {
  if (!source[index].is("warpSize")) {
    return std::nullopt;
  }
  std::size_t begin = index;
  bool is_property = false;
  while (source[begin - 1].is_any({".", "->"})) {
    begin = object_name_before(source, begin - 1);
    is_property |= properties.contains(source[begin].text);
  }
  return is_property ? std::optional(TokenRange{begin, index + 1}) : std::nullopt;
}

/// For each token, whether it is under an #if that tests for AMD. There the author has already
/// allowed for the wave's width, in either branch.
std::vector<bool> tokens_under_amd_tests(const SourceText& source) {
  std::vector<bool> is_under_test(source.size());
  std::vector<bool> open_conditionals{false};  // The first entry stands for the file itself.
  auto directive = source.directives().begin();
  for (std::size_t index = 0; index < source.size(); ++index) {
    if (directive != source.directives().end() && directive->begin == index) {
      if (directive->name.starts_with("if")) {
        const std::string text = source.spell(*directive);
        const bool tests_amd = contains(text, "__HIP_PLATFORM_AMD__") || contains(text, "__AMDGCN");
        open_conditionals.push_back(open_conditionals.back() || tests_amd);
      } else if (directive->name == "endif" && open_conditionals.size() > 1) {
        open_conditionals.pop_back();
      }
      ++directive;
    }
    is_under_test[index] = open_conditionals.back();
  }
  return is_under_test;
}

std::optional<Edit> logical_warp_edit_at(const SourceText& source, std::size_t index,
                                         const PropertyNames& properties) {
  if (const auto query = wave_size_query_at(source, index)) {
    const std::string result = source.spell(source.items(index + 1).front());
    return source.replace(*query, fmt::format("warp32::get_size({})", result));
  }
  if (const auto property = wave_size_property_at(source, index, properties)) {
    return source.replace(*property, "warp32::size");
  }
  // The new name has no `::`, so it is still valid where the user declares a warpSize of their own.
  if (source[index].is("warpSize")) {
    return source.replace(index, "warpSize32");
  }
  if (warp_call_named(source[index].text) != nullptr && !is_declared_at(source, index)) {
    return source.replace(index, logical_name_of(source[index].text));
  }
  return std::nullopt;
}

}  // namespace

std::vector<Edit> keep_warps_of_32(const std::vector<const SourceText*>& files) {
  const PropertyNames properties = device_property_names_in(files);
  std::vector<Edit> edits;
  for (const SourceText* file : files) {
    const SourceText& source = *file;
    if (source.file().ends_with(".c")) {
      continue;  // warp32.h is C++.
    }
    const std::vector<bool> is_under_amd_test = tokens_under_amd_tests(source);
    bool is_edited = false;
    for (std::size_t index = 0; index < source.size(); ++index) {
      if (!source[index].is_word() || is_under_amd_test[index]) {
        continue;
      }
      if (auto edit = logical_warp_edit_at(source, index, properties)) {
        edits.push_back(std::move(*edit));
        is_edited = true;
      }
    }
    if (is_edited) {
      edits.push_back(include_support(source, "warp32.h"));
    }
  }
  return edits;
}

std::vector<Place> places_asking_wave_size(const std::vector<const SourceText*>& files) {
  const PropertyNames properties = device_property_names_in(files);
  std::vector<Place> places;
  for (const SourceText* source : files) {
    for (std::size_t index = 0; index < source->size(); ++index) {
      if (wave_size_query_at(*source, index) || wave_size_property_at(*source, index, properties)) {
        places.push_back(place_of(*source, index));
      }
    }
  }
  return places;
}

std::string advice_to_call_logical(std::string_view intrinsic) {
  return fmt::format("Call {}, which works within the caller's 32 lanes.",
                     logical_name_of(intrinsic));
}

}  // namespace assay::port
