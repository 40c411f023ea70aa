// How a kernel tells its lanes and warps apart.
#pragma once

#include "port/syntax/code.hpp"

namespace assay::port {

enum class WarpOperation : std::uint8_t {
  shuffle,
  shuffle_up,
  shuffle_down,
  shuffle_xor,
  ballot,  ///< Any that gives a set of lanes.
  vote,    ///< Any that gives one value for all lanes.
  barrier,
};

struct WarpCall {
  std::string_view name;
  WarpOperation operation;
  bool has_mask;
};

/// Null unless it is one of the calls between a warp's lanes.
const WarpCall* warp_call_named(std::string_view name);
const WarpCall* warp_call_of(const Node& node);

/// A kernel, or a device function that no kernel calls, with all that it may call.
class Kernel {
 public:
  Kernel(const Code& code, const Node& root);

  [[nodiscard]] const Node& root() const { return root_; }
  [[nodiscard]] const Nodes& launches() const { return launches_; }
  [[nodiscard]] Nodes find(const NodeTest& holds) const;

  /// Of each launch whose block is a constant.
  [[nodiscard]] const std::vector<std::array<std::int64_t, 3>>& blocks() const { return blocks_; }

  /// Every launch is known to have 32 threads a block or fewer.
  [[nodiscard]] bool has_one_warp() const;

  [[nodiscard]] bool varies_by_thread(const Node& expression) const;

  /// `thread % 32` or `thread & 31`.
  [[nodiscard]] bool is_lane_of_32(const Node& node) const;

  /// `thread / 32` or `thread >> 5`, and the same of blockDim.
  [[nodiscard]] bool is_warp_of_32(const Node& node) const;

  /// Whether a condition singles out lanes by their place in a warp of any size.
  [[nodiscard]] bool picks_lanes(const Node& condition) const;

  /// `thread < 32`, or `thread / 32 == 0`.
  [[nodiscard]] bool picks_first_warp(const Node& condition) const;

  /// Whether a guard that passes `test` stands on every way from the kernel to the node.
  [[nodiscard]] bool is_always_guarded(const Node& node, const NodeTest& test) const;

  /// Only the lower half of a wave can come to it.
  [[nodiscard]] bool is_in_first_warp(const Node& node) const;

 private:
  [[nodiscard]] bool is_thread_number(const Node& expression) const;

  const Code& code_;
  const Node& root_;
  Nodes functions_;
  Nodes launches_;
  std::vector<std::array<std::int64_t, 3>> blocks_;
};

std::vector<Kernel> kernels_of(const Code& code);

/// The device's own warpSize, and no variable of the user's.
bool is_wave_size(const Node& node);

/// The same as the host asks for it.
bool is_asked_wave_size(const Node& node);

}  // namespace assay::port
