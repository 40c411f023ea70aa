#include "harness/sanitize/findings.hpp"

#include "base/text.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

namespace assay {
namespace {

constexpr std::string_view line_prefix = "=========";

/// A report is a headline, and the indented lines below it.
using SanitizerReport = std::vector<std::string>;

std::vector<SanitizerReport> reports_in(std::string_view text) {
  std::vector<SanitizerReport> reports;
  for (const std::string& line : split(text, "\r\n")) {
    const std::string_view rest =
        std::string_view(line).substr(std::min(line.size(), line_prefix.size()));
    if (!line.starts_with(line_prefix) || trimmed(rest).empty()) {
      continue;
    }
    if (!rest.starts_with("  ") || reports.empty()) {
      reports.emplace_back();
    }
    reports.back().emplace_back(trimmed(rest));
  }
  return reports;
}

/// Without what differs from thread to thread and from build to build.
std::string without_offsets(std::string text) {
  static const RE2 instruction_offset(R"(\+0x[0-9a-f]+)");
  static const RE2 hazard_count(R"( \[\d+ hazards?\])");
  RE2::GlobalReplace(&text, instruction_offset, "");
  RE2::GlobalReplace(&text, hazard_count, "");
  return text;
}

/// The access, and the outermost caller if that is another function: an intrinsic's own line is in
/// a header of the toolkit.
std::string place_in(const SanitizerReport& report) {
  constexpr std::string_view frame = "Device Frame: ";
  std::string place;
  std::string caller;
  for (const std::string& line : report) {
    const bool is_other_access = line.starts_with("and ") && contains(line, " access at ");
    if (line.starts_with("at ") || is_other_access) {
      place += " " + line;
    } else if (line.starts_with(frame)) {
      caller = ", called from " + line.substr(frame.size());
    }
  }
  return without_offsets(place + caller);
}

Cause cause_for(SanitizerTool tool, const std::string& headline) {
  switch (tool) {
    case SanitizerTool::memcheck:
      return headline.starts_with("Invalid __") ? Cause::out_of_bounds : Cause::crash;
    case SanitizerTool::racecheck: return Cause::race;
    case SanitizerTool::initcheck: return Cause::uninitialised_read;
    case SanitizerTool::synccheck: break;
  }
  return contains(headline, "Invalid arguments") ? Cause::bad_mask : Cause::divergent_barrier;
}

}  // namespace

SanitizerLog read_sanitizer_log(SanitizerTool tool, std::string_view text) {
  SanitizerLog log;
  bool has_summary = false;
  for (const SanitizerReport& report : reports_in(text)) {
    std::string headline = report.front();
    has_summary |= contains(headline, " SUMMARY: ");
    const std::string place = place_in(report);
    if (place.empty()) {
      // The tool's own troubles name no place in a kernel.
      const bool is_trouble =
          headline.starts_with("Error: ") || headline.starts_with("Internal Sanitizer Error");
      if (is_trouble && !log.obstacle) {
        log.obstacle = headline;
      }
      continue;
    }
    const bool is_warning = headline.starts_with("Warning: ");
    if (is_warning || headline.starts_with("Error: ")) {
      headline.erase(0, headline.find(' ') + 1);
    }
    if (headline.ends_with('.')) {
      headline.pop_back();
    }
    const std::string line =
        fmt::format("{} reports: {}{}", name_of(tool), without_offsets(headline), place);
    if (std::ranges::count(log.findings, line, &SanitizerFinding::text) == 0) {
      log.findings.push_back({cause_for(tool, headline), is_warning, line});
    }
  }
  if (!has_summary && !log.obstacle) {
    log.obstacle = "it ended without a summary";
  }
  return log;
}

}  // namespace assay
