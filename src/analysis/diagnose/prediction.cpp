#include "analysis/diagnose/prediction.hpp"

#include "analysis/diagnose/traits.hpp"

#include <algorithm>
#include <cmath>

namespace assay::diagnose {
namespace {

// No kernel is quicker than this: it must start, make one trip to memory, and drain.
constexpr double kernel_floor_ns = 2000;

// From this load on, a kernel's time follows the load of its busiest unit.
constexpr double busy_load = 60 / attainable_percent;

/// A kernel's units are idle while it starts and drains, so a short one's figures understate how
/// busy they are in between. The correction is capped, since the floor is only roughly known.
double busy_fraction(const Signals& signals) {
  constexpr double least = 0.8;
  return std::max(1 - kernel_floor_ns / signals[Signal::duration].value_or(INFINITY), least);
}

/// L2's figure includes what it merely passes on: 1.1 to 1.4 times DRAM's for a plain stream.
void drop_l2_if_passing(Loads& loads) {
  constexpr double passing_ratio = 1.5;
  if (load_among(loads, {Signal::l2}) < passing_ratio * load_among(loads, {Signal::dram})) {
    loads.erase(Signal::l2);
  }
}

void scale(Loads& loads, std::initializer_list<Signal> units, double factor) {
  for (const Signal unit : units) {
    if (loads.contains(unit)) {
      loads[unit] *= factor;
    }
  }
}

/// The part of L1's load that is shared memory's. On NVIDIA the two are one unit.
double shared_load_in_l1(const Signals& signals, const Loads& loads) {
  return signals.vendor == DeviceKind::cuda ? load_among(loads, {Signal::shared}) : 0;
}

void scale_shared(const Signals& signals, Loads& loads, double factor) {
  if (loads.contains(Signal::l1)) {
    const double relief = shared_load_in_l1(signals, loads) * (1 - factor);
    loads[Signal::l1] = std::max(loads[Signal::l1] - relief, 0.0);
  }
  scale(loads, {Signal::shared}, factor);
}

/// What DRAM would still have to move if nothing were wasted, as a fraction of its traffic.
std::optional<double> useful_dram_fraction(const Signals& signals) {
  const auto useful = signals[Signal::useful_bytes];
  const auto moved = signals[Signal::dram_bytes];
  return useful && moved > 0.0 ? std::optional(std::min(*useful / moved.value(), 1.0))
                               : std::nullopt;
}

void relieve_of_strides(const Signals& signals, Loads& loads) {
  const double kept = 1 / signals[Signal::access_waste].value_or(1);
  scale(loads, {Signal::l2}, kept);
  if (loads.contains(Signal::l1)) {
    const double global = std::max(loads[Signal::l1] - shared_load_in_l1(signals, loads), 0.0);
    const double lookups_kept = std::min(kept, 1 / signals[Signal::line_waste].value_or(1));
    loads[Signal::l1] -= global * (1 - lookups_kept);
  }
  // Without the bytes, only what misses L2 can be taken for waste.
  const double hits = signals[Signal::l2_hits].value_or(100) / 100;
  scale(loads, {Signal::dram}, useful_dram_fraction(signals).value_or(std::max(kept, hits)));
}

/// The loads once the fault is gone, at today's pace.
Loads relieved(Bottleneck cause, const Signals& signals, Loads loads) {
  switch (cause) {
    // Threads that share out what was one thread's work take neighbouring elements of it.
    case Bottleneck::low_parallelism:
    case Bottleneck::uncoalesced_access: relieve_of_strides(signals, loads); break;
    case Bottleneck::bank_conflicts: {
      const double kept = 1 / signals[Signal::bank_ways].value_or(1);
      if (loads.contains(Signal::shared)) {
        scale_shared(signals, loads, kept);
      } else {
        scale(loads, {Signal::l1}, kept);
      }
      break;
    }
    case Bottleneck::divergence: {
      const double kept = signals[Signal::active_lanes].value_or(100) / 100;
      scale(loads, {Signal::compute, Signal::load_store}, kept);
      // Shared memory spends a pass on an instruction however few of its lanes are active. The
      // passes that conflicts add belong to active lanes, so they stay.
      scale_shared(signals, loads, 1 - (1 - kept) / signals[Signal::bank_ways].value_or(1));
      break;
    }
    case Bottleneck::register_spill: {
      const double kept = 1 - signals[Signal::local_share].value_or(0) / 100;
      scale(loads, {Signal::l1, Signal::l2, Signal::load_store}, kept);
      scale(loads, {Signal::dram}, useful_dram_fraction(signals).value_or(kept));
      break;
    }
    case Bottleneck::cache_bandwidth:
    case Bottleneck::atomic_contention:
      scale(loads, {Signal::l1, Signal::l2, Signal::shared, Signal::load_store}, 0);
      break;
    default: break;
  }
  return loads;
}

std::optional<double> fused_speedup(const Signals& signals, const Loads& loads) {
  const auto duration_ns = signals[Signal::duration];
  const auto gap_ns = signals[Signal::launch_gap];
  if (!duration_ns || !gap_ns || signals.launches < 2) {
    return std::nullopt;
  }
  // With no counters, all that is known to go is the gap.
  double work_ns = *duration_ns;
  if (!loads.empty()) {
    // One short launch leaves its writes in the cache; all of them together would not.
    const double moved = signals[Signal::dram_bytes].value_or(0);
    const double unseen =
        moved > 0 ? std::max(signals[Signal::useful_bytes].value_or(0) / moved, 1.0) : 1;
    work_ns *= busy_fraction(signals) * std::max(unseen * load_among(loads, {Signal::dram}),
                                                 load_among(loads, {Signal::compute}));
  }
  // Only launches that follow one another can become one, and lose their start and end.
  const double fused_ns = work_ns + kernel_floor_ns / signals.launches_in_a_row;
  return std::max((*duration_ns + *gap_ns) / fused_ns, 1.0);
}

/// The time that is left, as a fraction of today's.
double remaining_time(Bottleneck cause, const Signals& signals, const Loads& before) {
  Loads after = relieved(cause, signals, before);
  double relief = 0;
  for (const auto& [unit, load] : before) {
    relief = std::max(relief, load - after.at(unit));
  }
  if (cause == Bottleneck::bank_conflicts) {
    // Passes for which no thread waits cost nothing.
    relief = std::min(relief, signals[Signal::shared_wait].value_or(100) / 100);
  }
  drop_l2_if_passing(after);
  if (signals.indirect.contains(Signal::l1)) {
    after.erase(Signal::l1);
  }
  switch (cause) {
    case Bottleneck::uncoalesced_access:
    case Bottleneck::bank_conflicts:
    case Bottleneck::divergence:
    case Bottleneck::register_spill:
      if (highest_load(before) >= busy_load) {
        return highest_load(after) / highest_load(before);
      }
      return std::max(highest_load(after), 1 - relief);
    case Bottleneck::low_parallelism:
      return std::max(highest_load(after), std::min({signals[Signal::grid_fill].value_or(100),
                                                     signals[Signal::occupancy_limit].value_or(100),
                                                     signals[Signal::occupancy].value_or(100)}) /
                                               100);
    default: return highest_load(after);
  }
}

/// `left` is a fraction of today's time. A kernel's start and end do not shrink with the rest.
double speedup_leaving(double left, const Signals& signals) {
  left = std::clamp(left, 1e-4, 1.0);
  const double floor =
      std::min(kernel_floor_ns / signals[Signal::duration].value_or(INFINITY), 1.0);
  return 1 / (left + floor * (1 - left));
}

/// The speedup at which only the useful bytes or the floating-point work are left. The other units'
/// loads come from how the kernel is written, and a rewrite often lowers them too.
double most_speedup(Bottleneck cause, const Signals& signals) {
  const Loads loads = relieved(cause, signals, loads_of(signals));
  double arithmetic = load_among(loads, {Signal::compute});
  if (signals[Signal::fp32_pipe] && signals[Signal::compute] > 0.0) {
    const double floating =
        std::max({signals[Signal::fp32_pipe].value(), signals[Signal::fp64_pipe].value_or(0),
                  signals[Signal::matrix_pipe].value_or(0)});
    arithmetic *= std::min(floating / signals[Signal::compute].value(), 1.0);
  }
  return speedup_leaving(std::max(load_among(loads, {Signal::dram}), arithmetic), signals);
}

}  // namespace

double saturated_load(const Signals& signals) {
  const bool knows_stalls = signals[Signal::memory_wait] && signals[Signal::queue_wait];
  const auto stall = longest_stall(signals);
  const bool waits_its_turn = stall == Signal::queue_wait || stall == Signal::pipe_wait;
  const bool streams_at_full_width = has_wide_loads(signals) && !multiplies_tiles(signals);
  if (!knows_stalls || waits_its_turn || streams_at_full_width) {
    return busy_load;
  }
  return 70 / attainable_percent;
}

Loads loads_of(const Signals& signals) {
  Loads loads;
  for (const Signal unit : {Signal::dram, Signal::l2, Signal::l1, Signal::shared,
                            Signal::load_store, Signal::compute}) {
    if (const auto percent = signals[unit]) {
      loads[unit] = *percent / busy_fraction(signals) /
                    (unit == Signal::dram ? signals.attainable_dram_percent : attainable_percent);
    }
  }
  drop_l2_if_passing(loads);
  return loads;
}

double load_among(const Loads& loads, std::initializer_list<Signal> units) {
  double highest = 0;
  for (const Signal unit : units) {
    highest = std::max(highest, loads.contains(unit) ? loads.at(unit) : 0);
  }
  return highest;
}

double highest_load(const Loads& loads) {
  return load_among(loads, {Signal::dram, Signal::l2, Signal::l1, Signal::shared,
                            Signal::load_store, Signal::compute});
}

std::optional<double> predict_speedup(Bottleneck cause, const Signals& signals) {
  const Loads loads = loads_of(signals);
  if (cause == Bottleneck::launch_overhead) {
    return fused_speedup(signals, loads);
  }
  if (cause == Bottleneck::page_migration) {
    // The kernel's own work goes on between the faults, so no more than this can be claimed.
    constexpr double most_percent = 95;
    return 100 / (100 - std::min(signals[Signal::migration_share].value_or(0), most_percent));
  }
  const bool lacks_share = cause == Bottleneck::register_spill && !signals[Signal::local_share];
  if (!loads.contains(Signal::dram) || !loads.contains(Signal::compute) || lacks_share) {
    return std::nullopt;
  }
  // The fix gives each thread several elements, which spreads its other instructions over them.
  if (has_short_threads(signals) &&
      (cause == Bottleneck::latency || cause == Bottleneck::atomic_contention)) {
    return most_speedup(cause, signals);
  }
  return speedup_leaving(remaining_time(cause, signals, loads), signals);
}

// The figures here were set on public ladders, as docs/performance.md tells. Most real fixes stop
// short of the prediction, and some fixes of a small fault lose a little.
Outlook outlook_for(Bottleneck cause, double speedup, const Signals& signals) {
  using enum Bottleneck;
  constexpr double width = 2;
  if (cause == launch_overhead || cause == page_migration) {
    return {{std::max(speedup / width, 1.0), speedup}, true};
  }
  constexpr double lowest_end = 0.9;
  const bool is_tree = cause == divergence && works_in_rounds(signals);
  // Giving each thread several elements saves more than the relieved unit's load foretells.
  const bool can_lengthen =
      has_short_threads(signals) && (cause == compute || cause == cache_bandwidth || is_tree);
  const double reach = can_lengthen ? 1.7 : 1.05;
  double high = std::max(reach * speedup, width * lowest_end);
  bool is_upper_bound = false;
  if (cause == low_parallelism || cause == latency || cause == cache_bandwidth ||
      cause == atomic_contention) {
    const double most = std::max(most_speedup(cause, signals), speedup);
    constexpr double same_within = 1.001;
    is_upper_bound = most < same_within * speedup;
    high = std::min(high, most);
  }
  // Contention is mostly removed in stages, by warp and then by block, and a fix may be only one.
  const double low = (cause == atomic_contention ? std::sqrt(high) : high) / width;
  return {{std::max(low, lowest_end), high}, is_upper_bound};
}

}  // namespace assay::diagnose
