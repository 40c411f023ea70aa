// The rules that say what two unordered accesses of one byte amount to, if either is a write.
#pragma once

#include "lanes/fault.hpp"
#include "lanes/runtime/check/stamp.hpp"

#include <optional>

namespace assay::lanes {

/// How two accesses stand to each other.
struct Conflict {
  enum class Distance : std::uint8_t { wave, block, grid, streams };

  Stamp earlier;
  Stamp later;
  Distance distance = Distance::grid;
  bool is_in_lockstep = false;  ///< The target is AMD's.

  /// The later thread has read a flag or taken a lock that announces the earlier access, but has
  /// had no fence since.
  bool is_seen = false;
  bool is_flagged = false;  ///< The same, and it was no lock.
};

/// Nothing if the two may go unordered. For same_value_writes, the values are still to be compared:
/// if they differ, it is a race.
std::optional<FaultKind> classify(const Conflict& conflict);

/// The likely repair, as a sentence.
const char* advice_for(FaultKind kind, const Conflict& conflict);

}  // namespace assay::lanes
