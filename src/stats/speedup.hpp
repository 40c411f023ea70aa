#pragma once

#include "base/enum_names.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <span>

namespace assay::stats {

enum class Verdict : std::uint8_t { faster, slower, same, unresolved };
constexpr auto enum_names(Verdict) { return std::array{"faster", "slower", "same", "unresolved"}; }

enum class IntervalMethod : std::uint8_t { order_statistics, student_t, none };
constexpr auto enum_names(IntervalMethod) {
  return std::array{"order-statistics", "student-t", "none"};
}

/// Baseline time over variant time. One round gives no interval.
struct Speedup {
  double value = 1;
  std::optional<double> low;
  std::optional<double> high;
  double alpha = 0;  ///< The chance allowed for the interval to miss, after all corrections.
  IntervalMethod method = IntervalMethod::none;
};

/// The median of the rounds' ratios. Both spans hold one positive time for each round.
/// The interval is widened by half a tick of the timer, which cannot resolve less.
Speedup paired_speedup(std::span<const double> baseline_ns, std::span<const double> variant_ns,
                       double alpha, double resolution_ns);

Verdict verdict_of(const Speedup& speedup);

}  // namespace assay::stats
