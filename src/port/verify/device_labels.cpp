#include "port/verify/device_labels.hpp"

#include "base/text.hpp"

#include <re2/re2.h>

namespace assay::port {
namespace {

/// Such as `(float)prop.totalGlobalMem / 1024`.
bool is_device_property(const std::string& expression) {
  static const RE2 property(
      R"((\([\w ]+\)\s*)?)"  // A cast.
      R"(\w+(\.|->))"
      R"((warpSize|major|minor|multiProcessorCount|(shared|total)\w*Mem\w*|regsPer\w+|)"
      R"(maxThreads\w+|maxGridSize|\w*[cC]lockRate|l2CacheSize|memPitch|memoryBusWidth|)"
      R"(textureAlignment))"
      R"((\[\d\])?)"         // An axis.
      R"([\s\d.f*/()e]*)");  // A change of units.
  return RE2::FullMatch(expression, property);
}

/// `arguments` are those of a call of printf.
std::optional<std::string> device_label_of(const SourceText& source,
                                           const std::vector<TokenRange>& arguments) {
  // A shorter label could be part of any line.
  static const RE2 opening(R"(^"(?:\\[nt]|\s)*([^%"\\]{8,}))");
  if (arguments.size() < 2) {
    return std::nullopt;
  }
  for (std::size_t index = 1; index < arguments.size(); ++index) {
    if (!is_device_property(std::string(source.spell(arguments[index])))) {
      return std::nullopt;
    }
  }
  std::string label;
  const bool has_label = RE2::PartialMatch(source.spell(arguments.front()), opening, &label);
  return has_label ? std::optional(label) : std::nullopt;
}

}  // namespace

std::vector<std::string> device_labels(const Sources& sources) {
  std::vector<std::string> labels;
  for (const auto& [file, source] : sources) {
    for (std::size_t index = 0; index < source.size(); ++index) {
      if (!source[index].is("printf") || !source[index + 1].is("(")) {
        continue;
      }
      if (const auto label = device_label_of(source, source.items(index + 1))) {
        labels.push_back(*label);
      }
    }
  }
  return labels;
}

}  // namespace assay::port
