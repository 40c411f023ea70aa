#include "analysis/diagnose/traits.hpp"

#include <algorithm>

namespace assay::diagnose {

bool above(const Signals& signals, Signal signal, double limit) {
  return signals[signal].value_or(-1) >= limit;
}

bool below(const Signals& signals, Signal signal, double limit) {
  return signals[signal].value_or(limit) < limit;
}

std::optional<Signal> highest_of(std::initializer_list<Signal> candidates, const Signals& signals) {
  const Signal highest =
      std::ranges::max(candidates, {}, [&](Signal signal) { return signals[signal]; });
  return signals[highest] ? std::optional(highest) : std::nullopt;
}

bool has_wide_loads(const Signals& signals) { return signals[Signal::load_width] >= 12.0; }

bool uses_shared_memory(const Signals& signals) {
  return signals.launch.shared_bytes > 0 && signals[Signal::shared].value_or(100) >= 1;
}

std::optional<Signal> busiest_pipe(const Signals& signals) {
  using enum Signal;
  // Every pipe's instructions are issued too, so a pipe that is nearly as busy is the cause.
  constexpr double nearly_as_busy = 0.8;
  const double least = nearly_as_busy * signals[compute].value_or(0);
  const auto pipe =
      highest_of({integer_pipe, fp32_pipe, fp64_pipe, special_pipe, matrix_pipe}, signals);
  if (pipe && signals[*pipe] >= least) {
    return pipe;
  }
  return signals[issue] >= least ? std::optional(issue) : std::nullopt;
}

std::optional<Signal> longest_stall(const Signals& signals) {
  using enum Signal;
  return highest_of(
      {memory_wait, shared_wait, queue_wait, barrier_wait, pipe_wait, result_wait, fetch_wait},
      signals);
}

bool is_grid_too_small(const Signals& signals) {
  const double fill = signals[Signal::grid_fill].value_or(100);
  return fill < 50 && fill < 0.9 * signals[Signal::occupancy_limit].value_or(100);
}

bool has_too_few_blocks(const Signals& signals) {
  return is_grid_too_small(signals) || signals[Signal::processors_used].value_or(100) < 50;
}

bool multiplies_tiles(const Signals& signals) {
  return uses_shared_memory(signals) &&
         (signals[Signal::matrix_pipe] >= 15.0 || signals[Signal::fp32_pipe] >= 35.0);
}

bool works_in_rounds(const Signals& signals) {
  return uses_shared_memory(signals) && signals[Signal::barrier_wait] >= 5.0;
}

bool has_short_threads(const Signals& signals) {
  constexpr double few_bytes = 32;
  const auto bytes = signals[Signal::useful_bytes];
  return bytes > 0.0 && bytes <= few_bytes * static_cast<double>(signals.launch.threads);
}

bool loads_each_byte_once(const Signals& signals) {
  constexpr double same_within = 1.1;
  const auto loaded = signals[Signal::loaded_bytes];
  return loaded && same_within * signals[Signal::dram_bytes].value_or(-1) >= loaded.value();
}

bool rereads(const Signals& signals) {
  constexpr double many_reads = 8;
  const auto moved = signals[Signal::dram_bytes];
  return moved && signals[Signal::useful_bytes] >= many_reads * moved.value();
}

}  // namespace assay::diagnose
