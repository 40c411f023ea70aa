// What the checks remember of one access to memory.
#pragma once

#include <cstdint>
#include <limits>
#include <string>

namespace assay::lanes {

enum class Access : std::uint8_t { read, write };

/// Every block of every launch has a serial number, and so has every copy. They rise in the order
/// in which the host asked for the work.
using Serial = std::uint64_t;

/// Stands for all that the host's own code does. That precedes any work that it asks for later.
constexpr Serial host_serial = 1;

/// A block's serial number and a thread's number in it. The numbers past the last thread's stand
/// for each wave and for the whole block, in vector clocks.
using ThreadKey = std::uint64_t;
constexpr unsigned thread_key_bits = 11;
constexpr unsigned first_wave_number = 1024;
constexpr unsigned whole_block_number = 2047;

constexpr ThreadKey thread_key(Serial block, unsigned number) {
  return block << thread_key_bits | number;
}

/// A block's own clock. It advances only when threads synchronise.
using BlockTime = std::uint32_t;

/// The time of an asynchronous copy that nobody has waited for. Nothing comes after it.
constexpr BlockTime in_flight = std::numeric_limits<BlockTime>::max();

/// Stands for a file and a line.
using SiteNumber = std::uint16_t;

/// How an access was made.
struct Manner {
  bool is_volatile : 1 = false;
  bool is_atomic : 1 = false;
  bool is_block_scoped : 1 = false;
  bool is_poll : 1 = false;   ///< A volatile or atomic read in a loop that may be waiting for it.
  bool is_swap : 1 = false;   ///< A compare-and-swap.
  bool is_guess : 1 = false;  ///< A plain read before a compare-and-swap, which will correct it.

  // Its thread has taken a lock, and has had no fence of this scope since.
  bool lacks_block_fence : 1 = false;
  bool lacks_device_fence : 1 = false;

  /// PTX's term. Two such accesses of enough scope are not undefined behaviour.
  [[nodiscard]] bool is_strong() const { return is_volatile || is_atomic; }
};

struct Stamp {
  ThreadKey thread = 0;  ///< Zero if there was no access.
  BlockTime time = 0;
  SiteNumber site = 0;
  Manner manner;
  Access access = Access::read;

  [[nodiscard]] Serial serial() const { return thread >> thread_key_bits; }
  [[nodiscard]] unsigned thread_number() const { return thread % (1U << thread_key_bits); }
  [[nodiscard]] bool writes() const { return access == Access::write; }
};
static_assert(sizeof(Stamp) == 16);

struct SourceLine {
  std::string file;
  unsigned line = 0;

  auto operator<=>(const SourceLine&) const = default;
};

/// The lines past the 65,535th that a program touches memory at share the number zero.
[[gnu::noinline]] SiteNumber site_number_of(const char* file, unsigned line);
SourceLine line_of(SiteNumber site);

}  // namespace assay::lanes
