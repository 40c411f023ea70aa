#include "harness/sample/rounds.hpp"

#include "base/stopwatch.hpp"
#include "stats/stopping.hpp"
#include "stats/summary.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace assay {
namespace {

// Taken even when the time budget is spent.
constexpr std::size_t least_rounds = 5;

/// Updates every estimate. Returns whether all are tight.
bool assess(std::vector<Series>& all_series, const RoundRules& rules, std::size_t rounds) {
  const double alpha = stats::run_alpha * (rules.fixed_rounds ? 1 : stats::look_share(rounds));
  bool all_tight = true;
  for (Series& series : all_series) {
    series.speedup.reset();
    if (series.has_dropped_out) {
      continue;
    }
    series.converged = stats::median_is_tight(series.samples_ns, alpha, rules.resolution_ns);
    if (series.baseline && !all_series[*series.baseline].has_dropped_out) {
      const std::vector<double>& baseline_ns = all_series[*series.baseline].samples_ns;
      series.speedup = stats::paired_speedup(baseline_ns, series.samples_ns,
                                             alpha / static_cast<double>(rules.comparisons),
                                             rules.resolution_ns);
      const double shorter_ns =
          std::min(stats::median(baseline_ns), stats::median(series.samples_ns));
      series.converged &=
          stats::speedup_is_tight(*series.speedup, rules.resolution_ns / shorter_ns);
    }
    all_tight &= series.converged;
  }
  return all_tight;
}

}  // namespace

void sample_rounds(std::vector<Series>& all_series, const RoundRules& rules, const Measure& measure,
                   const std::function<void()>& before_round) {
  std::vector<std::size_t> order(all_series.size());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937_64 random(rules.seed);
  const Stopwatch watch;

  for (std::size_t rounds = 1;; ++rounds) {
    if (before_round) {
      before_round();
    }
    std::ranges::shuffle(order, random);
    for (const std::size_t index : order) {
      Series& series = all_series[index];
      if (const auto time_ns = series.has_dropped_out ? std::nullopt : measure(index)) {
        series.samples_ns.push_back(*time_ns);
      } else {
        series.has_dropped_out = true;
        series.samples_ns.clear();
      }
    }
    const bool is_over_budget =
        rounds >= least_rounds && watch.elapsed_seconds() > rules.budget_seconds;
    const bool must_stop = std::ranges::all_of(all_series, &Series::has_dropped_out) ||
                           (rules.fixed_rounds ? rounds == *rules.fixed_rounds
                                               : is_over_budget || rounds == stats::last_look);
    if (must_stop || (!rules.fixed_rounds && stats::is_look(rounds))) {
      if (assess(all_series, rules, rounds) || must_stop) {
        return;
      }
    }
  }
}

}  // namespace assay
