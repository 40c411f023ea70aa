// Looks for races and unwritten reads in the accesses of the blocks that one core runs.
#pragma once

#include "lanes/runtime/check/block_order.hpp"
#include "lanes/runtime/check/conflicts.hpp"
#include "lanes/runtime/lane.hpp"

#include <list>
#include <unordered_set>

namespace assay::lanes {

/// What the checkers of one launch have in common.
struct LaunchCheck {
  Operation operation;
  Past past;

  std::mutex mutex;

  /// Barriers take turns, since one block may come to the next before another has left the last.
  std::array<VectorClock, 2> grid_arrivals;

  /// For each core, the thread whose write has been stamped but may not have reached memory.
  std::list<std::atomic<ThreadKey>> storing;
};

enum class Space : std::uint8_t { shared, global };

struct AtomicEffect {
  bool has_changed;
  bool was_zero;
};

class BlockChecker {
 public:
  BlockChecker(LaunchCheck& launch, unsigned threads, unsigned wave_size, bool is_in_lockstep);

  void start_block(std::uint64_t number);
  BlockOrder& order() { return order_; }

  // These come just before the access.
  void check_plain(Lane& lane, Span span, Space space, Access access);
  void check_volatile(Lane& lane, Span span, Space space, Access access);

  /// An asynchronous copy's read or write, as it is issued and again as it is waited for.
  void check_copy(Lane& lane, Span span, Space space, Access access, bool has_arrived);

  /// Calls `apply`, which makes the access. No other core
  /// comes between that and its stamp.
  template <class Apply>
  AtomicEffect check_atomic(Lane& lane, Span span, Space space, abi::Atomic atomic,
                            const Apply& apply) {
    Chunk& chunk = begin_atomic(lane, span, space, atomic);
    const AtomicEffect effect = apply();
    end_atomic(lane, span, space, atomic, chunk, effect);
    return effect;
  }

  /// Finishes the checks that had to wait until the lane's last access had been made.
  [[gnu::noinline]] void settle(Lane& lane);

  /// The running lane's last write has reached memory.
  void note_stored() { storing_.store(0, std::memory_order_release); }

  /// The half of a fence that orders what follows it.
  void acquire(const Lane& lane, abi::Scope scope);

  void arrive_at_grid_barrier(const Lane& lane);
  void leave_grid_barrier(const Lane& lane);

 private:
  struct TimedAddress {
    std::uintptr_t address = 0;
    BlockTime time = 0;
    std::uint32_t bytes = 0;
  };

  /// A write that conflicts with another, and what memory held before it.
  struct Overwrite {
    Conflict conflict;
    std::uintptr_t address;
    std::string old_value;
  };

  /// A word that the thread has swapped from zero, and not yet written again.
  struct HeldLock {
    std::uintptr_t address = 0;
    BlockTime time = 0;
    std::optional<abi::Scope> fence;  ///< The widest since.
  };

  struct ThreadNotes {
    HeldLock lock;
    std::array<TimedAddress, 4> recent_writes;
    unsigned writes = 0;
    std::vector<TimedAddress> flags_read;  ///< The latest is last.
    std::uintptr_t unread_flag = 0;  ///< The address of a volatile read that is about to be made.
    std::vector<Overwrite> overwrites;
  };

  struct CachedSite {
    const char* file = nullptr;
    unsigned line = 0;
    SiteNumber number = 0;
  };

  /// An access, as far as it lies in one chunk.
  struct Piece {
    Chunk& chunk;
    std::uintptr_t base;
    Cells cells;
    Space space;
  };

  Stamp stamp_of(const Lane& lane, Access access, Manner manner);
  [[nodiscard]] bool rereads_own_write(const Lane& lane, Span span) const;
  void check(Lane& lane, Span span, Space space, const Stamp& stamp);
  void examine(Lane& lane, const Piece& piece, const Stamp& stamp);
  [[nodiscard]] bool is_common_read(Span span) const;
  void note_if_common(const Piece& piece) const;

  /// Whether any of the piece is unwritten.
  [[gnu::noinline]] bool find_unwritten(const Lane& lane, const Piece& piece, const Stamp& stamp);
  Chunk& begin_atomic(Lane& lane, Span span, Space space, abi::Atomic atomic);
  void end_atomic(Lane& lane, Span span, Space space, abi::Atomic atomic, Chunk& chunk,
                  AtomicEffect effect);
  void note_flag_read(const Lane& lane, Span flag);

  [[gnu::noinline]] void consider(Lane& lane, const Stamp& earlier, const Stamp& later, Span place);
  [[gnu::noinline]] void consider_other_order(Lane& lane, const Stamp& earlier, const Stamp& later,
                                              std::uintptr_t address);
  [[nodiscard]] bool has_wave_read(std::uintptr_t address, unsigned thread) const;
  [[nodiscard]] bool holds_lock(unsigned thread) const;
  [[nodiscard]] Conflict conflict_of(const Stamp& earlier, const Stamp& later) const;
  [[nodiscard]] bool was_read_as_flag(const Stamp& write, std::uintptr_t address,
                                      unsigned thread) const;
  void wait_for_store(const Stamp& write);
  [[nodiscard]] bool is_reported(FaultKind kind, SiteNumber one, SiteNumber other) const;
  bool is_new(FaultKind kind, SiteNumber one, SiteNumber other);
  void report(const Lane& lane, FaultKind kind, const Conflict& conflict, std::uintptr_t address);

  LaunchCheck& launch_;
  BlockOrder order_;
  bool is_in_lockstep_;
  std::atomic<ThreadKey>& storing_;
  std::vector<ThreadNotes> notes_;
  BlockTime block_start_ = 0;
  unsigned grid_barriers_ = 0;
  bool is_completing_copy_ = false;
  std::array<CachedSite, 128> sites_;
  std::unordered_set<std::uint64_t> reported_;  ///< It saves asking all threads' common table.
};

}  // namespace assay::lanes
