// Checks a lane's use of memory, and notices when it only waits.
#pragma once

#include "lanes/runtime/block.hpp"

#include <algorithm>

namespace assay::lanes {

enum class Access : std::uint8_t { read, write };

/// Returns only if the access is tolerated.
void fail_access(Lane& lane, std::uintptr_t address, std::size_t bytes, Access access);
[[noreturn]] void fail_shared_limit(Lane& lane);

inline bool is_on_stack(const Lane& lane, std::uintptr_t address) {
  return address - address_of(lane.stack) < Lane::stack_bytes;
}

inline void check_access(Lane& lane, const volatile void* pointer, std::size_t bytes,
                         Access access) {
  const std::uintptr_t address = address_of(pointer);
  if (is_on_stack(lane, address)) {
    return;
  }
  Block& block = lane.block;
  if (SharedMemory& shared = block.shared(); shared.is_near(address)) {
    const bool is_within = shared.touch(address, bytes);
    const Launch& launch = block.launch();
    if (shared.static_bytes() >
        std::min(launch.gpu.shared_bytes,
                 launch.allowed_shared_bytes - launch.dynamic_shared_bytes)) {
      fail_shared_limit(lane);
    }
    if (is_within) {
      return;
    }
  } else if (block.can_reach(address, bytes, access == Access::write)) {
    if (access == Access::write) {
      block.note_progress();
    }
    return;
  }
  fail_access(lane, address, bytes, access);
}

/// A volatile or atomic access: other threads may be watching, so the wave makes it together.
void begin_watched_access(Lane& lane, const volatile void* pointer, std::size_t bytes);
void end_watched_access(Lane& lane, const volatile void* pointer, bool has_changed);

/// Atomically replaces a value by `next(value)`, from a lane or the host, and returns the old one.
template <class Word, class Next>
Word update_word(volatile Word* address, const Next& next) {
  Lane* const lane = running_lane;
  if (lane != nullptr) {
    begin_watched_access(*lane, address, sizeof(Word));
  }
  Word old = __atomic_load_n(address, __ATOMIC_SEQ_CST);
  Word value = next(old);
  while (value != old && !__atomic_compare_exchange_n(address, &old, value, true, __ATOMIC_SEQ_CST,
                                                      __ATOMIC_SEQ_CST)) {
    value = next(old);
  }
  if (lane != nullptr) {
    end_watched_access(*lane, address, value != old);
  }
  return old;
}

}  // namespace assay::lanes
