// docs/diagnosis.md gives these rules and their thresholds in prose.
#include "analysis/diagnose/rules.hpp"

#include "analysis/diagnose/prediction.hpp"
#include "analysis/diagnose/traits.hpp"

#include <algorithm>
#include <array>

namespace assay::diagnose {
namespace {

using enum Bottleneck;
using S = Signal;

constexpr double wasteful_factor = 1.5;
constexpr double severe_factor = 3;
constexpr double worthwhile_speedup = 1.2;

// Under the first, a kernel is mostly its own start and end. Under the second, gaps may double it.
constexpr double tiny_kernel_ns = 5000;
constexpr double short_kernel_ns = 20'000;
constexpr std::int64_t many_launches = 10;

// With no peak to go by: 60% of the bandwidth of the slowest GPUs with HBM.
constexpr double likely_saturated_gbs = 600;

bool is_saturated(const Signals& signals, std::initializer_list<Signal> units) {
  return load_among(loads_of(signals), units) >= saturated_load(signals);
}

bool saturates_dram(const Signals& s) {
  if (s[S::dram]) {
    return is_saturated(s, {S::dram});
  }
  return above(s, S::dram_gbs, likely_saturated_gbs) ||
         (is_saturated(s, {S::l1}) && below(s, S::l2_hits, 50));
}

bool saturates_cache(const Signals& s) {
  // Where L1 counts as busy while it waits, the data must be seen to come from a cache.
  const bool l1_tells =
      !s.indirect.contains(S::l1) || (!saturates_dram(s) && above(s, S::l2_hits, 70));
  return is_saturated(s, {S::l2, S::shared, S::load_store}) ||
         (l1_tells && is_saturated(s, {S::l1}));
}

bool saturates_compute(const Signals& s) { return is_saturated(s, {S::compute}); }

bool saturates_nothing(const Signals& s) {
  return !saturates_dram(s) && !saturates_cache(s) && !saturates_compute(s);
}

bool has_contended_atomics(const Signals& s) {
  if (above(s, S::shared_atomic_share, 50) && is_saturated(s, {S::shared, S::l1})) {
    return true;
  }
  if (s[S::atomic_unit]) {
    return above(s, S::atomic_unit, 60) ||
           (above(s, S::atomic_unit, 15) && above(s, S::hot_spot, 2));
  }
  if (s[S::atomic_share]) {
    return above(s, S::atomic_share, 30) && !saturates_dram(s) && !saturates_compute(s);
  }
  // With no counter for atomics: everything idles while writes queue at one slice of L2.
  constexpr double idle_load = 0.1;
  const double load = highest_load(loads_of(s));
  if (s[S::hot_spot]) {
    return above(s, S::hot_spot, 2) && load < idle_load &&
           (above(s, S::drain_share, 50) || above(s, S::grid_fill, 50));
  }
  // So many resident threads would keep memory busier than this, if they only waited for it.
  const bool is_full = above(s, S::occupancy, 50) && above(s, S::grid_fill, 50) &&
                       above(s, S::duration, short_kernel_ns);
  return is_full && load < idle_load / 2 && s[S::l2] > 2 * s[S::dram].value_or(100);
}

bool spills(const Signals& s) {
  return s[S::local_share] ? above(s, S::local_share, 30)
                           : above(s, S::local_cost, 25) || above(s, S::scratch_bytes, 128);
}

bool lacks_parallelism(const Signals& s) {
  if (!s.has_counters) {
    return below(s, S::processors_used, 50);
  }
  // Large tiles take the registers by design, and their waits are hidden by prefetching instead.
  if (multiplies_tiles(s)) {
    return has_too_few_blocks(s);
  }
  // A short kernel's achieved occupancy is low anyway, as it is mostly start and end.
  const bool is_limited = s[S::occupancy_limit]
                              ? !above(s, S::occupancy_limit, 51)
                              : below(s, S::occupancy, 30) &&
                                    (!s[S::grid_fill] || above(s, S::duration, short_kernel_ns));
  return below(s, S::grid_fill, 50) || below(s, S::processors_used, 50) || is_limited;
}

bool is_launch_bound(const Signals& s) {
  const bool waits_more_than_it_runs = below(s, S::duration, short_kernel_ns) &&
                                       s.launches >= many_launches &&
                                       s[S::launch_gap] >= s[S::duration];
  // With no counters, only gaps show that it is the launches that the program waits for.
  const bool is_tiny =
      below(s, S::duration, tiny_kernel_ns) &&
      (s.has_counters ||
       (s.launches >= many_launches && above(s, S::launch_gap, s[S::duration].value_or(0) / 4)));
  return (waits_more_than_it_runs || is_tiny) && saturates_nothing(s);
}

bool waits(const Signals& s) {
  return s[S::dram] && s[S::compute] && s[S::duration] && saturates_nothing(s);
}

// clang-format off
const std::array<Rule, 12> rules{{
    {atomic_contention, has_contended_atomics,
     {S::atomic_unit, S::atomic_share, S::hot_spot}, {S::dram, S::l2, S::shared, S::compute},
     {low_parallelism, dram_bandwidth, compute}},
    {register_spill, spills,
     {S::local_share, S::local_cost, S::scratch_bytes}, {S::dram, S::l2, S::l1}, {uncoalesced_access, compute}},
    {bank_conflicts, [](const Signals& s) { return above(s, S::bank_ways, wasteful_factor); },
     {S::bank_ways}, {S::shared, S::l1}, {uncoalesced_access, dram_bandwidth, compute}},
    {uncoalesced_access, [](const Signals& s) { return above(s, S::access_waste, wasteful_factor); },
     {S::access_waste}, {S::dram, S::l2, S::l1}, {bank_conflicts, compute, dram_bandwidth}},
    {divergence, [](const Signals& s) { return below(s, S::active_lanes, 75); },
     {S::active_lanes}, {S::compute}, {dram_bandwidth, low_parallelism}},
    {dram_bandwidth, saturates_dram,
     {S::dram, S::dram_gbs, S::l1}, {S::dram}, {uncoalesced_access, compute, bank_conflicts}},
    {compute, saturates_compute,
     {S::compute}, {S::compute}, {divergence, dram_bandwidth}},
    {cache_bandwidth, saturates_cache,
     {}, {S::l2, S::l1, S::shared, S::load_store}, {dram_bandwidth, uncoalesced_access, compute}},
    {page_migration, [](const Signals& s) { return above(s, S::migration_share, 25); },
     {S::migration_share}, {S::dram, S::compute}, {dram_bandwidth, compute}},
    {launch_overhead, is_launch_bound,
     {S::duration}, {S::dram, S::compute}, {dram_bandwidth, compute}},
    {low_parallelism, lacks_parallelism,
     {}, {S::dram, S::l2, S::compute}, {uncoalesced_access, dram_bandwidth, compute}},
    {latency, waits,
     {S::memory_wait, S::occupancy, S::dram}, {S::dram, S::l2, S::compute}, {low_parallelism, uncoalesced_access, compute}},
}};
// clang-format on

bool is_severe(Bottleneck waste, const Signals& signals) {
  switch (waste) {
    case bank_conflicts:
      // Conflicts for which hardly a thread waits hold nothing up.
      return above(signals, S::bank_ways, severe_factor) && !below(signals, S::shared_wait, 5);
    case uncoalesced_access: return above(signals, S::access_waste, severe_factor);
    case divergence: return below(signals, S::active_lanes, 100 / severe_factor);
    default: return true;  // The rules for atomics and spills apply only to severe ones.
  }
}

/// A waste is the verdict if removing it would pay, or if it is severe and nothing else is to
/// blame.
bool is_to_blame(const Rule& rule, const Signals& signals) {
  // Tiles in shared memory remove a mild stride together with the repeated reads, which cost more.
  if (rule.cause == uncoalesced_access && !is_severe(rule.cause, signals) && rereads(signals) &&
      is_saturated(signals, {S::l1})) {
    return false;
  }
  const auto speedup = predict_speedup(rule.cause, signals);
  if (speedup >= worthwhile_speedup) {
    return true;
  }
  const Loads loads = loads_of(signals);
  const auto own = busiest_of(rule.units, signals);
  if (!own) {
    return saturates_nothing(signals);  // Its cost is not known, so this will be a hypothesis.
  }
  if (!speedup && load_among(loads, {*own}) >= saturated_load(signals)) {
    return true;
  }
  return is_severe(rule.cause, signals) && saturates_nothing(signals) &&
         load_among(loads, {*own}) >= highest_load(loads) / 2;
}

Bottleneck busiest_saturated(const Signals& signals) {
  const Loads loads = loads_of(signals);
  // The caches carry all of DRAM's traffic and feed the matrix cores, so they must be clearly the
  // busier.
  constexpr double cache_handicap = 0.2;
  const bool serves_another = saturates_dram(signals) || (saturates_compute(signals) &&
                                                          busiest_pipe(signals) == S::matrix_pipe);
  const std::array<std::pair<Bottleneck, double>, 3> candidates{{
      {dram_bandwidth, load_among(loads, {S::dram})},
      {compute, load_among(loads, {S::compute})},
      {cache_bandwidth, load_among(loads, {S::l2, S::l1, S::shared, S::load_store}) -
                            (serves_another ? cache_handicap : 0)},
  }};
  return std::ranges::max(candidates, {},
                          [&](const auto& candidate) {
                            return shows(candidate.first, signals) ? candidate.second : -1;
                          })
      .first;
}

}  // namespace

const Rule& rule_for(Bottleneck cause) { return *std::ranges::find(rules, cause, &Rule::cause); }

bool is_waste(Bottleneck cause) { return &rule_for(cause) < &rule_for(dram_bandwidth); }

std::optional<Signal> busiest_of(const std::vector<Signal>& units, const Signals& signals) {
  const Loads loads = loads_of(signals);
  const auto busiest = std::ranges::max_element(
      units, {}, [&](Signal unit) { return loads.contains(unit) ? loads.at(unit) : -1; });
  return signals[*busiest] ? std::optional(*busiest) : std::nullopt;
}

bool shows(Bottleneck cause, const Signals& signals) {
  return cause != undetermined && rule_for(cause).applies(signals);
}

Bottleneck choose_verdict(const Signals& signals) {
  // The counters' replays find the pages in place, so they cannot speak against this.
  if (shows(page_migration, signals)) {
    return page_migration;
  }
  const bool is_unsaturated = saturates_nothing(signals);
  if (is_launch_bound(signals) && signals.launches >= many_launches) {
    return launch_overhead;
  }
  // Whatever else is wrong with it, most of the GPU has nothing to do.
  const bool is_mostly_empty = below(signals, S::processors_used, 50) ||
                               (signals.has_counters && below(signals, S::grid_fill, 5));
  if (is_unsaturated && is_mostly_empty && above(signals, S::duration, tiny_kernel_ns)) {
    return low_parallelism;
  }
  const Rule* worst = nullptr;
  for (const Rule& rule : rules) {
    if (is_waste(rule.cause) && rule.applies(signals) && is_to_blame(rule, signals) &&
        (worst == nullptr ||
         predict_speedup(rule.cause, signals) > predict_speedup(worst->cause, signals))) {
      worst = &rule;
    }
  }
  if (worst != nullptr) {
    return worst->cause;
  }
  if (!is_unsaturated) {
    return busiest_saturated(signals);
  }
  for (const Bottleneck cause : {launch_overhead, low_parallelism, latency}) {
    if (shows(cause, signals) &&
        (cause != low_parallelism || !below(signals, S::duration, tiny_kernel_ns))) {
      return cause;
    }
  }
  return undetermined;
}

std::vector<Bottleneck> symptoms_beside(Bottleneck verdict, const Signals& signals) {
  std::vector<Bottleneck> symptoms;
  for (const Rule& rule : rules) {
    // Latency is only what remains, and few waves are enough if they saturate a unit.
    const bool is_implied =
        rule.cause == latency || (rule.cause == low_parallelism && !saturates_nothing(signals) &&
                                  !below(signals, S::processors_used, 90));
    if (rule.cause != verdict && !is_implied && rule.applies(signals)) {
      symptoms.push_back(rule.cause);
    }
  }
  if (above(signals, S::spill_share, 1) && !spills(signals)) {
    symptoms.push_back(register_spill);
  }
  return symptoms;
}

}  // namespace assay::diagnose
