#include "stats/speedup.hpp"

#include "stats/summary.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace assay::stats {
namespace {

constexpr double least_difference = 0.005;
constexpr double sameness_margin = 0.01;

// Two rounds at a tiny alpha give an interval whose ends would overflow a double.
constexpr double max_log_ratio = 600;

}  // namespace

Speedup paired_speedup(std::span<const double> baseline_ns, std::span<const double> variant_ns,
                       double alpha, double resolution_ns) {
  std::vector<double> log_ratios(variant_ns.size());
  for (std::size_t round = 0; round < log_ratios.size(); ++round) {
    log_ratios[round] = std::log(baseline_ns[round] / variant_ns[round]);
  }
  const double centre = median(log_ratios);
  Speedup speedup{.value = std::exp(centre), .alpha = alpha};

  auto interval = median_interval(log_ratios, alpha);
  const bool is_distribution_free = interval.has_value();
  if (!is_distribution_free) {
    interval = mean_interval(log_ratios, alpha);
  }
  if (interval) {
    const double half_tick = resolution_ns / 2 / std::min(median(baseline_ns), median(variant_ns));
    speedup.low = std::exp(std::max(std::min(interval->low, centre) - half_tick, -max_log_ratio));
    speedup.high = std::exp(std::min(std::max(interval->high, centre) + half_tick, max_log_ratio));
    speedup.method =
        is_distribution_free ? IntervalMethod::order_statistics : IntervalMethod::student_t;
  }
  return speedup;
}

Verdict verdict_of(const Speedup& speedup) {
  if (!speedup.low || !speedup.high) {
    return Verdict::unresolved;
  }
  if (*speedup.low > 1 && speedup.value > 1 + least_difference) {
    return Verdict::faster;
  }
  if (*speedup.high < 1 && speedup.value < 1 - least_difference) {
    return Verdict::slower;
  }
  const bool is_near_one =
      *speedup.low >= 1 - sameness_margin && *speedup.high <= 1 + sameness_margin;
  return is_near_one ? Verdict::same : Verdict::unresolved;
}

}  // namespace assay::stats
