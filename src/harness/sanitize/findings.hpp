// Reads what NVIDIA's compute-sanitizer prints.
#pragma once

#include "record/result.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

enum class SanitizerTool : std::uint8_t { memcheck, racecheck, initcheck, synccheck };
constexpr auto enum_names(SanitizerTool) {
  return std::array{"memcheck", "racecheck", "initcheck", "synccheck"};
}

struct SanitizerFinding {
  Cause cause = Cause::crash;
  bool is_warning = false;  ///< A race within one warp, which lockstep may hide.
  std::string text;         ///< One line, with the kernel, the file and the line.
};

struct SanitizerLog {
  std::vector<SanitizerFinding> findings;  ///< Each place in the source is listed once.
  std::optional<std::string> obstacle;     ///< Why the tool could not do its work.
};

SanitizerLog read_sanitizer_log(SanitizerTool tool, std::string_view text);

}  // namespace assay
