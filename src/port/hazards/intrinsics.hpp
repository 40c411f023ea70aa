// Recognises CUDA's warp intrinsics and warpSize in a syntax tree. A warp is NVIDIA's group of 32
// lanes. A wave is AMD's, and has 64 lanes on CDNA.
#pragma once

#include "port/syntax/tree.hpp"

namespace assay::port {

enum class WarpOperation : std::uint8_t {
  shuffle,  ///< From a lane that is given by its number.
  shuffle_up,
  shuffle_down,
  shuffle_xor,
  ballot,  ///< Any call that returns a set of lanes.
  vote,    ///< Any call that returns one value to all lanes.
  barrier,
};

struct WarpCall {
  std::string_view name;
  WarpOperation operation;
  bool has_mask;  ///< As its first argument.

  [[nodiscard]] bool is_shuffle() const {
    return operation == WarpOperation::shuffle || operation == WarpOperation::shuffle_up ||
           operation == WarpOperation::shuffle_down || operation == WarpOperation::shuffle_xor;
  }
};

/// Null for anything but a warp intrinsic.
const WarpCall* warp_call_named(std::string_view name);
const WarpCall* warp_call_of(const Node& node);

/// The arguments of `__shfl_sync(mask, value, lane, width)`. For the other shuffles `lane` is a
/// distance. The node must be a warp call.
const Node& shuffle_lane_of(const Node& shuffle);
const Node& shuffle_width_of(const Node& shuffle);

/// The built-in warpSize of device code, and not a variable of the user's with that name.
bool is_wave_size(const Node& node);

/// The size of a wave as host code asks for it: `properties.warpSize`, or the device's attribute.
bool is_asked_wave_size(const Node& node);

/// The `&value` of `hipDeviceGetAttribute(&value, attribute, device)`. Give the attribute's CUDA
/// name: the lane model's headers define HIP's names as macros for CUDA's.
bool receives_device_attribute(const Node& node, std::string_view attribute);

}  // namespace assay::port
