// How a kernel numbers its lanes and warps, and which of them reach a statement.
#pragma once

#include "port/hazards/intrinsics.hpp"
#include "port/syntax/code.hpp"

namespace assay::port {

/// An entry point of device code, with every function that it may call.
class Kernel {
 public:
  Kernel(const Code& code, const Node& root);

  [[nodiscard]] const Node& root() const { return root_; }
  [[nodiscard]] const Nodes& launches() const { return launches_; }

  /// The nodes that pass a test, in the kernel and in the functions that it calls.
  [[nodiscard]] Nodes find(const NodeTest& holds) const;

  /// The block's x, y and z, for each launch where they are constants.
  [[nodiscard]] const std::vector<std::array<std::int64_t, 3>>& blocks() const { return blocks_; }

  /// Whether every launch is known to have at most 32 threads in a block.
  [[nodiscard]] bool has_one_warp() const;

  /// Whether an expression depends on threadIdx or on a group's thread_rank().
  [[nodiscard]] bool varies_by_thread(const Node& expression) const;

  /// `thread % 32` or `thread & 31`.
  [[nodiscard]] bool is_lane_of_32(const Node& node) const;

  /// A warp's number, `thread / 32` or `thread >> 5`; or a count of warps, `blockDim.x / 32`.
  [[nodiscard]] bool is_warp_of_32(const Node& node) const;

  /// Whether a condition selects lanes by their position in a warp, as `lane == 0` does.
  [[nodiscard]] bool picks_lanes(const Node& condition) const;

  /// Whether a guard admits only a block's first warp: `thread < 32`, or `thread / 32 == 0`.
  [[nodiscard]] bool picks_first_warp(const Node& condition) const;

  /// Whether every chain of calls from the kernel to the node has a guard that passes `test`.
  [[nodiscard]] bool is_always_guarded(const Node& node, const NodeTest& test) const;

  /// Whether only threads 0 to 31 of a block reach the node. Lanes 32 to 63 of the wave are then
  /// inactive, so it behaves like a warp.
  [[nodiscard]] bool is_in_first_warp(const Node& node) const;

 private:
  [[nodiscard]] bool is_thread_number(const Node& expression) const;
  [[nodiscard]] bool is_test_for_zero(const Node& node) const;

  const Code& code_;
  const Node& root_;
  Nodes functions_;
  Nodes launches_;
  std::vector<std::array<std::int64_t, 3>> blocks_;
};

/// The __global__ functions, and the device code that none of them is seen to call.
std::vector<Kernel> kernels_of(const Code& code);

}  // namespace assay::port
