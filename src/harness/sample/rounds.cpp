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
bool assess(std::vector<Entrant>& entrants, const RoundRules& rules, std::size_t rounds) {
  const double alpha = stats::run_alpha * (rules.fixed_rounds ? 1 : stats::look_share(rounds));
  bool all_tight = true;
  for (Entrant& entrant : entrants) {
    entrant.speedup.reset();
    if (entrant.is_out) {
      continue;
    }
    entrant.converged = stats::median_is_tight(entrant.samples_ns, alpha, rules.resolution_ns);
    if (entrant.baseline && !entrants[*entrant.baseline].is_out) {
      const std::vector<double>& baseline_ns = entrants[*entrant.baseline].samples_ns;
      entrant.speedup = stats::paired_speedup(baseline_ns, entrant.samples_ns,
                                              alpha / static_cast<double>(rules.comparisons),
                                              rules.resolution_ns);
      const double shorter_ns =
          std::min(stats::median(baseline_ns), stats::median(entrant.samples_ns));
      entrant.converged &=
          stats::speedup_is_tight(*entrant.speedup, rules.resolution_ns / shorter_ns);
    }
    all_tight &= entrant.converged;
  }
  return all_tight;
}

}  // namespace

void sample_rounds(std::vector<Entrant>& entrants, const RoundRules& rules, const Measure& measure,
                   const std::function<void()>& before_round) {
  std::vector<std::size_t> order(entrants.size());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937_64 random(rules.seed);
  const Stopwatch watch;

  for (std::size_t rounds = 1;; ++rounds) {
    if (before_round) {
      before_round();
    }
    std::ranges::shuffle(order, random);
    for (const std::size_t index : order) {
      Entrant& entrant = entrants[index];
      if (const auto time_ns = entrant.is_out ? std::nullopt : measure(index)) {
        entrant.samples_ns.push_back(*time_ns);
      } else {
        entrant.is_out = true;
        entrant.samples_ns.clear();
      }
    }
    const bool is_over_budget =
        rounds >= least_rounds && watch.elapsed_seconds() > rules.budget_seconds;
    const bool must_stop = std::ranges::all_of(entrants, &Entrant::is_out) ||
                           (rules.fixed_rounds ? rounds == *rules.fixed_rounds
                                               : is_over_budget || rounds == stats::last_look);
    if (must_stop || (!rules.fixed_rounds && stats::is_look(rounds))) {
      if (assess(entrants, rules, rounds) || must_stop) {
        return;
      }
    }
  }
}

}  // namespace assay
