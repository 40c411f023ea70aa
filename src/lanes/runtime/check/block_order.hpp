// Happens-before, as the threads of one running block know it.
#pragma once

#include "lanes/runtime/check/shadow.hpp"
#include "lanes/runtime/check/timeline.hpp"

#include <span>
#include <unordered_map>
#include <vector>

namespace assay::lanes {

/// Accesses of other threads that a thread has learnt of through fences and flags. A key's time
/// covers the accesses that were stamped earlier.
struct Knowledge {
  // It has read the flags that announce these, and needs a fence of that scope to rely on them.
  VectorClock seen_in_block;
  VectorClock seen_on_device;
  VectorClock flagged;  ///< Those of both that came through a flag or a counter, and not a lock.

  VectorClock acquired;

  // What its next write to a flag announces: the accesses before its last fence.
  VectorClock released_in_block;
  VectorClock released_on_device;

  void join(const Knowledge& other);
};

/// Barriers order all that came before them, so one time for the block and one for each wave stand
/// for the vector clocks of most threads. Only fences and partial warps need more.
class BlockOrder {
 public:
  BlockOrder(const Operation& launch, const Past& past, unsigned threads, unsigned wave_size);

  void start_block(Serial serial);

  [[nodiscard]] Serial serial() const { return serial_; }
  [[nodiscard]] BlockTime now() const { return now_; }
  [[nodiscard]] bool has_knowledge() const { return has_knowledge_; }
  void tick() { ++now_; }

  [[nodiscard]] bool are_in_one_wave(unsigned thread, const Stamp& stamp) const {
    return stamp.serial() == serial_ && (stamp.thread_number() ^ thread) < wave_size_;
  }

  /// Whether the access happens before what the thread does now.
  [[nodiscard]] bool precedes(const Stamp& stamp, unsigned thread) const {
    const Serial serial = stamp.serial();
    if (serial < past_.all_before || precedes_in_block(stamp, thread) ||
        (!is_of_this_launch(stamp) && past_holds(serial))) {
      return true;
    }
    return has_knowledge_ && covers(knowledge_[thread].acquired, stamp);
  }

  /// The same, by the thread's own order and by barriers alone.
  [[nodiscard]] bool precedes_in_block(const Stamp& stamp, unsigned thread) const {
    return stamp.serial() == serial_ &&
           (stamp.time < barrier_time_ || precedes_in_wave(stamp, thread));
  }

  [[nodiscard]] bool is_of_this_launch(const Stamp& stamp) const {
    return stamp.serial() >= first_serial_ && stamp.serial() < end_serial_;
  }

  /// Whether the access would precede if the thread had a fence after the flag that it read.
  [[nodiscard]] bool is_flagged(const Stamp& stamp, unsigned thread) const;

  /// The same for a flag or a lock.
  [[nodiscard]] bool is_seen(const Stamp& stamp, unsigned thread) const;

  /// From this time on, the thread has told no other wave of its accesses.
  [[nodiscard]] BlockTime quiet_since(unsigned thread) const {
    return std::max(barrier_time_, threads_[thread].synchronised_at);
  }

  void note_write(unsigned thread) { threads_[thread].is_fenced = false; }

  void pass_barrier();

  /// The lanes `members` of a wave have synchronised. `is_whole` if it has no others.
  void synchronise_lanes(unsigned wave, abi::LaneSet members, bool is_whole);

  /// On AMD, a wave has finished one instruction in all its lanes.
  void step_wave(unsigned wave);

  // The two halves of a fence.
  void acquire(unsigned thread, abi::Scope scope);
  void release(unsigned thread, abi::Scope scope);

  /// For a write to a flag. `chunk` is locked, and is null if other blocks are not to hear of it.
  /// `own_release` is the scope of a write that is itself a release.
  void announce(unsigned thread, std::uintptr_t address, Chunk* chunk,
                std::optional<abi::Scope> own_release);

  /// For a read of a flag. `chunk` is locked, and is null if other blocks have no say.
  void observe(unsigned thread, std::uintptr_t address, const Chunk* chunk, bool takes_lock);

  /// The two halves of a barrier of the whole grid.
  [[nodiscard]] VectorClock arrive(unsigned thread) { return past_of(thread); }
  void depart(unsigned thread, const VectorClock& arrivals);

 private:
  struct ThreadState {
    BlockTime synchronised_at = 0;
    bool is_fenced = false;  ///< It has written nothing since a fence of the device.
  };

  [[nodiscard]] bool precedes_in_wave(const Stamp& stamp, unsigned thread) const {
    const unsigned other = stamp.thread_number();
    if (other == thread) {
      return stamp.time != in_flight;
    }
    if ((other ^ thread) >= wave_size_) {
      return false;
    }
    return stamp.time < wave_times_[thread >> wave_bits_] ||
           (!lane_times_.empty() && stamp.time < lane_times_of(thread)[other & (wave_size_ - 1)]);
  }

  [[nodiscard]] std::span<const BlockTime> lane_times_of(unsigned thread) const {
    return {&lane_times_[std::size_t{thread} * wave_size_], wave_size_};
  }

  [[nodiscard]] bool past_holds(Serial serial) const;
  [[nodiscard, gnu::noinline]] bool covers(const VectorClock& clock, const Stamp& stamp) const;
  Knowledge& knowledge_to_change(unsigned thread);

  /// All that happens before this point of the thread.
  VectorClock past_of(unsigned thread);
  void share_knowledge(unsigned wave, abi::LaneSet members);

  const Past& past_;
  Serial first_serial_;
  Serial end_serial_;
  unsigned wave_size_;
  unsigned wave_bits_;
  Serial serial_ = 0;

  // The clock runs on from block to block, so that a new block has nothing to clear.
  BlockTime now_ = 0;
  BlockTime barrier_time_ = 0;
  std::vector<BlockTime> wave_times_;
  std::vector<BlockTime> lane_times_;  ///< For each thread, of each lane. Made when first needed.
  std::vector<ThreadState> threads_;

  std::vector<Knowledge> knowledge_;  ///< By thread. Made when first needed.
  bool has_knowledge_ = false;
  std::uint32_t unshared_waves_ = 0;  ///< A bit for each whose lanes differ in what they know.
  bool has_unshared_knowledge_ = false;
  std::unordered_map<std::uintptr_t, VectorClock> block_signals_;
  std::pair<unsigned, BlockTime> wave_past_key_;
  VectorClock wave_past_;

  // Accesses of one other launch tend to come together.
  mutable Serial last_asked_ = 0;
  mutable bool last_answer_ = false;
};

}  // namespace assay::lanes
