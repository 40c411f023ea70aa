#include "base/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace assay {

std::string format_figure(double value) {
  const double digits = value == 0 ? 0 : std::floor(std::log10(std::abs(value) * 1.00005));
  return fmt::format("{:.{}f}", value, static_cast<int>(std::clamp(3 - digits, 0.0, 9.0)));
}

std::string format_duration(double nanoseconds) {
  constexpr std::array units{"ns", "us", "ms", "s"};
  std::size_t unit = 0;
  for (; std::abs(nanoseconds) >= 999.95 && unit + 1 < units.size(); ++unit) {
    nanoseconds /= 1000;
  }
  return fmt::format("{} {}", format_figure(nanoseconds), units[unit]);
}

std::string format_quantity(double value, const std::string& unit) {
  if (unit == "ns" || unit == "bytes") {
    return unit == "ns" ? format_duration(value) : format_bytes(value);
  }
  if (unit.starts_with('%') || unit == "x") {
    return fmt::format("{:.{}f}{}", value, value < 10 ? 2 : 1, unit);
  }
  return unit.empty() ? fmt::format("{:.6g}", value) : format_figure(value) + " " + unit;
}

std::string format_bytes(double bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) {
    bytes /= 1024;
  }
  return fmt::format("{:.4g} {}", bytes, units[unit]);
}

}  // namespace assay
