// When sampling may stop, and what looking early costs in confidence. See docs/method.md.
#pragma once

#include "stats/speedup.hpp"

#include <cstddef>
#include <span>

namespace assay::stats {

/// The chance that any interval of a whole run misses.
constexpr double run_alpha = 0.01;

/// Samples are examined after 20, 40, 80, ... rounds.
constexpr std::size_t first_look = 20;
constexpr std::size_t last_look = first_look << 8U;

bool is_look(std::size_t rounds);

/// The part of alpha left for an interval after `rounds`: a half up to the first look, a quarter
/// up to the second, and so on. The parts add up to less than one, however sampling ends.
double look_share(std::size_t rounds);

/// Whether the median is known to 0.5% or to one tick of the timer.
bool median_is_tight(std::span<const double> samples_ns, double alpha, double resolution_ns);

/// Whether more rounds would add nothing: the interval is within 0.5% and a tick of the estimate,
/// and the verdict is in, unless the timer is too coarse for one. `tick` is relative to the time.
bool speedup_is_tight(const Speedup& speedup, double tick);

}  // namespace assay::stats
