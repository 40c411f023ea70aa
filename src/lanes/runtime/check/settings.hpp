// What Assay has asked of the checks in this process.
#pragma once

#include "lanes/runtime/check/stamp.hpp"

#include <atomic>
#include <optional>

namespace assay::lanes {

struct CheckSettings {
  std::size_t limit_bytes = 0;
  std::uint8_t fill = 0;
  std::optional<std::string> fill_place;  ///< Elsewhere the fill is the usual one.
  bool uses_one_core = false;

  /// Under assay port memory starts as zero, so that two runs of a program can be compared.
  bool finds_unwritten_reads = true;
};

CheckSettings& check_settings();

/// False if they were turned off, or have reached their limit of memory.
inline std::atomic<bool> are_checks_on = false;

/// Turns the checks off, with a warning, if the shadow memory is past its limit.
[[gnu::noinline]] void enforce_check_limit(SiteNumber site);

/// What unwritten memory holds for a read at this site.
std::uint8_t fill_at(SiteNumber site);

}  // namespace assay::lanes
