#pragma once

#include "lanes/runtime/lane.hpp"

#include <bit>
#include <cstring>
#include <vector>

namespace assay::lanes {

/// Decides which of its waiting lanes go on together.
///
/// The lanes that are furthest behind in the program go first, so that they rejoin the others where
/// a branch or a loop ends. On AMD that is the only rule. On NVIDIA a mask names its own group, and
/// no lane waits for ever behind one that spins.
class Wave {
 public:
  Wave(unsigned number, bool is_amd) : number_(number), is_amd_(is_amd) {}

  void add(Lane& lane) { lanes_.push_back(&lane); }
  void start();

  /// Runs each lane that may run, and chooses the next group. False if all have ended or wait at
  /// the barrier. Throws a Fault if they wait for each other.
  bool step();

  void leave_barrier() { ready_ = std::exchange(at_barrier_, 0); }

  /// A lane that waits behind `spinner`, or null.
  [[nodiscard]] const Lane* held_back_by(const Lane& spinner) const;

  // For the lanes that were chosen last.
  [[nodiscard]] LaneSet members() const { return members_; }
  [[nodiscard]] const std::byte* operand_of(unsigned lane) const {
    return &operands_[lane * operand_bytes_];
  }
  [[nodiscard]] std::uint64_t word_of(unsigned lane) const {
    std::uint64_t word = 0;
    std::memcpy(&word, operand_of(lane), sizeof(word));
    return word;
  }

 private:
  [[nodiscard]] LaneSet all_lanes() const { return ~LaneSet{0} >> (64 - lanes_.size()); }
  [[nodiscard]] Lane& first_of(LaneSet set) const { return *lanes_[std::countr_zero(set)]; }

  template <class Predicate>
  [[nodiscard]] LaneSet those(LaneSet set, const Predicate& holds) const {
    for (LaneSet rest = set; rest != 0; rest &= rest - 1) {
      set &= holds(first_of(rest)) ? ~LaneSet{0} : ~first_of(rest).bit();
    }
    return set;
  }

  [[nodiscard]] LaneSet furthest_behind(LaneSet candidates) const;
  [[nodiscard]] LaneSet together_with(const Lane& leader, LaneSet candidates) const;
  [[nodiscard]] LaneSet same_masked_call(const Lane& leader) const;
  [[nodiscard]] LaneSet choose_on_amd() const;
  LaneSet choose_on_nvidia(bool is_spinning);
  void release(LaneSet group);

  unsigned number_;  ///< In its block.
  bool is_amd_;
  std::vector<Lane*> lanes_;
  LaneSet ready_ = 0;
  LaneSet waiting_ = 0;
  LaneSet at_barrier_ = 0;
  std::uint64_t steps_ = 0;
  unsigned impatience_ = 0;

  LaneSet members_ = 0;
  std::vector<std::byte> operands_;
  std::size_t operand_bytes_ = 0;
};

}  // namespace assay::lanes
