#include "port/hazards/intrinsics.hpp"

#include <algorithm>
#include <array>

namespace assay::port {
namespace {

/// Counts a warp call's arguments from the first that follows the mask, if there is a mask.
const Node& argument_after_mask(const Node& call, std::size_t index) {
  const std::size_t masks = warp_call_of(call)->has_mask ? 1 : 0;
  return call.argument(masks + index);
}

}  // namespace

const WarpCall* warp_call_named(std::string_view name) {
  using enum WarpOperation;
  static constexpr std::array<WarpCall, 24> calls{{
      {"__shfl_sync", shuffle, true},
      {"__shfl", shuffle, false},
      {"__shfl_up_sync", shuffle_up, true},
      {"__shfl_up", shuffle_up, false},
      {"__shfl_down_sync", shuffle_down, true},
      {"__shfl_down", shuffle_down, false},
      {"__shfl_xor_sync", shuffle_xor, true},
      {"__shfl_xor", shuffle_xor, false},
      {"__ballot_sync", ballot, true},
      {"__ballot", ballot, false},
      {"__activemask", ballot, false},
      {"__match_any_sync", ballot, true},
      {"__match_all_sync", vote, true},
      {"__any_sync", vote, true},
      {"__any", vote, false},
      {"__all_sync", vote, true},
      {"__all", vote, false},
      {"__reduce_add_sync", vote, true},
      {"__reduce_min_sync", vote, true},
      {"__reduce_max_sync", vote, true},
      {"__reduce_and_sync", vote, true},
      {"__reduce_or_sync", vote, true},
      {"__reduce_xor_sync", vote, true},
      {"__syncwarp", barrier, true},
  }};
  // Every word of a program is looked up here, and few begin like an intrinsic.
  if (!name.starts_with("__")) {
    return nullptr;
  }
  const auto* const found = std::ranges::find(calls, name, &WarpCall::name);
  return found != calls.end() ? found : nullptr;
}

const WarpCall* warp_call_of(const Node& node) {
  return node.kind == NodeKind::call ? warp_call_named(node.name) : nullptr;
}

const Node& shuffle_lane_of(const Node& shuffle) { return argument_after_mask(shuffle, 1); }
const Node& shuffle_width_of(const Node& shuffle) { return argument_after_mask(shuffle, 2); }

bool is_wave_size(const Node& node) {
  return node.is(NodeKind::reference, "warpSize") && node.is_declared_outside_project();
}

bool is_asked_wave_size(const Node& node) {
  const bool is_property =
      node.is(NodeKind::member, "warpSize") && node.is_declared_outside_project();
  return is_property || receives_device_attribute(node, "cudaDevAttrWarpSize");
}

bool receives_device_attribute(const Node& node, std::string_view attribute) {
  return node.is_unary("&") && node.parent != nullptr && node.parent->argument(1).name == attribute;
}

}  // namespace assay::port
