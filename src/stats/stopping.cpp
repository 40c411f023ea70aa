#include "stats/stopping.hpp"

#include "stats/summary.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace assay::stats {
namespace {

constexpr double target_precision = 0.005;

// CUPTI converts ticks to host time, so one tick of 32 ns can read as 33.
constexpr double tick_slack = 1.05;

}  // namespace

bool is_look(std::size_t rounds) {
  return rounds % first_look == 0 && std::has_single_bit(rounds / first_look);
}

double look_share(std::size_t rounds) {
  double share = 0.5;
  for (std::size_t look = first_look; look < rounds; look *= 2) {
    share /= 2;
  }
  return share;
}

bool median_is_tight(std::span<const double> samples_ns, double alpha, double resolution_ns) {
  const auto interval = median_interval(samples_ns, alpha);
  if (!interval) {
    return false;
  }
  const double centre = median(samples_ns);
  return std::max(centre - interval->low, interval->high - centre) <=
         std::max(target_precision * centre, tick_slack * resolution_ns);
}

bool speedup_is_tight(const Speedup& speedup, double tick) {
  if (speedup.method != IntervalMethod::order_statistics || !speedup.low || !speedup.high) {
    return false;
  }
  const double half_width = std::log(*speedup.high / *speedup.low) / 2;
  const bool is_decided = verdict_of(speedup) != Verdict::unresolved || tick > target_precision;
  return is_decided && half_width <= target_precision + tick;
}

}  // namespace assay::stats
