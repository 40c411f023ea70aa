#include "lanes/runtime/check/conflicts.hpp"

namespace assay::lanes {
namespace {

using Distance = Conflict::Distance;

bool lacks_scope(const Conflict& conflict) {
  return conflict.distance > Distance::block &&
         (conflict.earlier.manner.is_block_scoped || conflict.later.manner.is_block_scoped);
}

/// As in the programming guide's atomicAdd for doubles: `old = *address; do { atomicCAS... }`.
bool guesses_for(const Stamp& read, const Stamp& swap) {
  return read.manner.is_guess && swap.manner.is_swap;
}

bool are_both_stores(const Conflict& conflict) {
  const auto is_store = [](const Stamp& stamp) {
    return stamp.writes() && !stamp.manner.is_atomic && stamp.time != in_flight;
  };
  return is_store(conflict.earlier) && is_store(conflict.later);
}

FaultKind race_unless_values_agree(const Conflict& conflict) {
  return are_both_stores(conflict) ? FaultKind::same_value_writes : FaultKind::race;
}

/// Volatile accesses are not undefined behaviour, but a volatile array of partial sums needs its
/// fence all the same. So only a flag that a loop waits for may go unordered.
std::optional<FaultKind> classify_strong(const Conflict& conflict) {
  const Stamp& earlier = conflict.earlier;
  const Stamp& later = conflict.later;
  if (lacks_scope(conflict)) {
    return FaultKind::race;
  }
  if ((earlier.manner.is_atomic && later.manner.is_atomic) || earlier.manner.is_poll ||
      later.manner.is_poll) {
    return std::nullopt;
  }
  const Stamp& volatile_one = earlier.manner.is_atomic ? later : earlier;
  if (earlier.manner.is_atomic || later.manner.is_atomic) {
    return volatile_one.writes() ? FaultKind::race : FaultKind::volatile_read_of_atomic;
  }
  // Lanes that store to one place at one line lose all values but one, even in step.
  const bool is_one_store = are_both_stores(conflict) && earlier.site == later.site;
  if (conflict.distance == Distance::wave && !conflict.is_in_lockstep && !is_one_store) {
    return FaultKind::warp_synchronous;
  }
  return race_unless_values_agree(conflict);
}

const char* advice_for_race(const Conflict& conflict) {
  const Stamp& earlier = conflict.earlier;
  const Stamp& later = conflict.later;
  if (earlier.time == in_flight) {
    return "Wait for the asynchronous copy first. Other threads also need a barrier after that.";
  }
  if (conflict.distance == Distance::streams) {
    return "Put both in one stream, or make the second stream wait for an event of the first.";
  }
  if (lacks_scope(conflict)) {
    return "Use an atomic of the device's scope, since the accesses are in different blocks.";
  }
  if (conflict.is_seen) {
    return "Put __threadfence() after each call that takes the lock.";
  }
  const bool is_one_update = earlier.site == later.site;
  if (conflict.distance == Distance::grid) {
    return is_one_update ? "Use an atomic operation, or give each thread a place of its own."
                         : "Blocks run in no order. If a flag or a counter announces the first "
                           "access, put __threadfence() before it is set and after it is read. "
                           "Otherwise use atomics for both, or two kernels.";
  }
  if (is_one_update) {
    return "If threads update one place, use an atomic operation. If they exchange values, read "
           "into a local variable, call __syncthreads(), and then write.";
  }
  if (conflict.distance == Distance::wave && !conflict.is_in_lockstep) {
    return "Put __syncthreads() between them, or __syncwarp() if the threads are always of one "
           "warp. NVIDIA's lanes need not run in step.";
  }
  return "Put __syncthreads() between them.";
}

}  // namespace

std::optional<FaultKind> classify(const Conflict& conflict) {
  const Stamp& earlier = conflict.earlier;
  const Stamp& later = conflict.later;
  if (guesses_for(earlier, later) || guesses_for(later, earlier)) {
    return std::nullopt;
  }
  // The programming guide's last-block sum has no fence after its counter. That holds because a
  // volatile read goes past the cache, and a write does not go ahead of the branch that guards it.
  if (conflict.is_flagged) {
    if (later.writes() || later.manner.is_strong()) {
      return std::nullopt;
    }
    return FaultKind::missing_acquire;
  }
  if (earlier.manner.is_strong() && later.manner.is_strong()) {
    return classify_strong(conflict);
  }
  return race_unless_values_agree(conflict);
}

const char* advice_for(FaultKind kind, const Conflict& conflict) {
  switch (kind) {
    case FaultKind::same_value_writes:
      return "It is harmless while the values agree. Let one thread write, or use atomicExch.";
    case FaultKind::warp_synchronous:
      return "NVIDIA's lanes need not run in step since Volta. Put __syncwarp() between each read "
             "and write, or use shuffles.";
    case FaultKind::volatile_read_of_atomic:
      return "The read may see an earlier value. If it must see the last, put a barrier or "
             "__threadfence() between them.";
    case FaultKind::missing_acquire:
      return "The read may be served by a stale cache line. Put __threadfence() after the read of "
             "the flag or counter.";
    default: return advice_for_race(conflict);
  }
}

}  // namespace assay::lanes
