// The repair that is right by construction: each half of a wave becomes a warp of its own. It works
// on tokens, so that it also reaches macros, unused templates and skipped branches.
#include "base/text.hpp"
#include "port/hazards/hazard.hpp"
#include "port/hazards/lanes.hpp"
#include "port/source/support.hpp"

namespace assay::port {
namespace {

using Names = std::set<std::string_view>;

/// The variables and members that hold a device's properties.
Names properties_in(const std::vector<const SourceText*>& files) {
  Names names;
  for (const SourceText* source : files) {
    for (std::size_t index = 0; index < source->size(); ++index) {
      if ((*source)[index].is("hipDeviceProp_t")) {
        std::size_t name = index + 1;
        while ((*source)[name].is_any({"*", "&", "const", ">"})) {
          ++name;
        }
        names.insert((*source)[name].text);
      }
    }
  }
  return names;
}

/// All of `properties.warpSize`, or of the call that asks for that attribute.
std::optional<TokenRange> asked_size_at(const SourceText& source, std::size_t index,
                                        const Names& properties) {
  if (source[index].is("hipDeviceGetAttribute")) {
    const std::vector<TokenRange> arguments = source.items(index + 1);
    return arguments.size() == 3 && source[arguments[1].begin].is("hipDeviceAttributeWarpSize")
               ? std::optional(TokenRange{index, source.partner(index + 1) + 1})
               : std::nullopt;
  }
  if (!source[index].is("warpSize")) {
    return std::nullopt;
  }
  std::size_t begin = index;
  bool is_property = false;
  while (source[begin - 1].is_any({".", "->"})) {
    const std::size_t last = begin - 2;
    begin = source[last].is_any({"]", ")"}) ? std::min(source.partner(last), last) - 1 : last;
    is_property |= properties.contains(source[begin].text);
  }
  return is_property ? std::optional(TokenRange{begin, index + 1}) : std::nullopt;
}

/// Whether each token lies where the author already tells AMD from NVIDIA.
std::vector<bool> tokens_for_amd(const SourceText& source) {
  std::vector<bool> is_for_amd(source.size());
  std::vector<bool> open{false};
  auto directive = source.directives().begin();
  for (std::size_t index = 0; index < source.size(); ++index) {
    if (directive != source.directives().end() && directive->begin == index) {
      const std::string text = source.spell(*directive);
      if (directive->name.starts_with("if")) {
        open.push_back(open.back() || contains(text, "__HIP_PLATFORM_AMD__") ||
                       contains(text, "__AMDGCN"));
      } else if (directive->name == "endif" && open.size() > 1) {
        open.pop_back();
      }
      ++directive;
    }
    is_for_amd[index] = open.back();
  }
  return is_for_amd;
}

}  // namespace

std::vector<Edit> keep_warps_of_32(const std::vector<const SourceText*>& files) {
  const Names properties = properties_in(files);
  std::vector<Edit> edits;
  for (const SourceText* file : files) {
    const SourceText& source = *file;
    const std::size_t before = edits.size();
    const std::vector<bool> is_for_amd = tokens_for_amd(source);
    for (std::size_t index = 0; index < source.size() && !source.file().ends_with(".c"); ++index) {
      const Token& token = source[index];
      if (!token.is_word() || is_for_amd[index]) {
        continue;
      }
      if (const auto asked = asked_size_at(source, index, properties)) {
        edits.push_back(source.replace(
            *asked, token.is("warpSize")
                        ? "warp32::size"
                        : "warp32::get_size(" + source.spell(source.items(index + 1)[0]) + ")"));
      } else if (token.is("warpSize")) {
        edits.push_back(source.replace(index, "warpSize32"));
      } else if (warp_call_named(token.text) != nullptr && !is_declared_at(source, index)) {
        edits.push_back(source.replace(index, "warp32::" + std::string(token.text.substr(2))));
      }
    }
    if (edits.size() > before) {
      edits.push_back(include_support(source, "warp32.h"));
    }
  }
  return edits;
}

std::vector<Place> places_asking_wave_size(const std::vector<const SourceText*>& files) {
  const Names properties = properties_in(files);
  std::vector<Place> places;
  for (const SourceText* source : files) {
    for (std::size_t index = 0; index < source->size(); ++index) {
      if (asked_size_at(*source, index, properties)) {
        places.push_back(place_of(*source, index));
      }
    }
  }
  return places;
}

}  // namespace assay::port
