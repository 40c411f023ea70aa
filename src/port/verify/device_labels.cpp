#include "port/verify/device_labels.hpp"

#include "base/text.hpp"

#include <re2/re2.h>

namespace assay::port {

std::vector<std::string> device_labels(const Sources& sources) {
  static const RE2 property(
      R"((\([\w ]+\)\s*)?\w+(\.|->)(warpSize|major|minor|multiProcessorCount|(shared|total)\w*Mem\w*|regsPer\w+|maxThreads\w+|maxGridSize|\w*[cC]lockRate|)"
      R"(l2CacheSize|memPitch|memoryBusWidth|textureAlignment)(\[\d\])?[\s\d.f*/()e]*)");
  // A shorter label could be part of any line.
  static const RE2 opening(R"(^"(?:\\[nt]|\s)*([^%"\\]{8,}))");
  std::vector<std::string> labels;
  for (const auto& [file, source] : sources) {
    for (std::size_t index = 0; index < source.size(); ++index) {
      if (!source[index].is("printf") || !source[index + 1].is("(")) {
        continue;
      }
      const std::vector<TokenRange> arguments = source.items(index + 1);
      const auto is_property = [&](TokenRange argument) {
        return RE2::FullMatch(source.spell(argument), property);
      };
      if (std::string label; arguments.size() > 1 &&
                             std::all_of(arguments.begin() + 1, arguments.end(), is_property) &&
                             RE2::PartialMatch(source.spell(arguments.front()), opening, &label)) {
        labels.push_back(label);
      }
    }
  }
  return labels;
}

}  // namespace assay::port
