// Launches the same threads in blocks of another shape.
//
//   kernel<<<grid, block>>>
//
// becomes, with `reshape` of include/assay/port/tuning.h,
//
//   kernel<<<reshape(grid, block, dim3(256)).grid, reshape(grid, block, dim3(256)).block>>>
#include "base/text.hpp"
#include "port/optimise/rules.hpp"
#include "port/source/support.hpp"

#include <fmt/core.h>

namespace assay::port {
namespace {

using ShapesToTry = std::array<BlockShape, 2>;
constexpr ShapesToTry one_dimensional_shapes{{{256, 1, 1}, {512, 1, 1}}};
constexpr ShapesToTry two_dimensional_shapes{{{32, 8, 1}, {64, 4, 1}}};

/// `gridDim.x * blockDim.x`, in either order: the step of a grid-stride loop.
bool is_grid_stride(const Node& node, std::string_view axis) {
  const auto matches = [&](const Node& blocks, const Node& threads) {
    return is_index(blocks, "gridDim", axis) && is_index(threads, "blockDim", axis);
  };
  return node.is(NodeKind::binary, "*") && (matches(node[0], node[1]) || matches(node[1], node[0]));
}

/// Whether threadIdx, blockIdx, blockDim and gridDim appear only within a global index or a grid
/// stride. Those two keep their values when the same threads are put in other blocks.
bool uses_only_global_positions(const Kernel& kernel) {
  constexpr std::size_t builtins_in_index = 3;
  constexpr std::size_t builtins_in_stride = 2;
  std::size_t accounted_for = 0;
  for (const char* axis : {"x", "y"}) {
    // The test of the kind keeps a cast round an index from counting that index again.
    const Nodes indices = kernel.find([&](const Node& node) {
      return node.kind == NodeKind::binary && is_global_index(node, axis);
    });
    const Nodes strides = kernel.find([&](const Node& node) { return is_grid_stride(node, axis); });
    accounted_for += builtins_in_index * indices.size() + builtins_in_stride * strides.size();
  }
  return accounted_for > 0 && accounted_for == kernel.find(is_grid_builtin).size();
}

/// Whether a node's meaning may depend on which threads share a block or a wave.
bool depends_on_thread_grouping(const Node& node) {
  const bool uses_block = node.is_shared || node.name.starts_with("__syncthreads");
  const bool uses_wave = warp_call_of(node) != nullptr || is_wave_size(node);
  const bool uses_groups = contains(node.type, "cooperative_groups");
  // A name that the parser could not resolve might stand for any of these.
  const bool is_unresolved = node.kind == NodeKind::reference && node.declaration.empty();
  return uses_block || uses_wave || uses_groups || is_unresolved;
}

Tuning reshape_launches(const Site& site, const BlockShape& shape) {
  std::vector<std::string> extents{std::to_string(shape[0])};
  if (shape[1] > 1) {
    extents.push_back(std::to_string(shape[1]));
  }
  Tuning tuning{.kind = TuningKind::block_size,
                .description = fmt::format("blocks of {} threads", join(extents, "x")),
                .slot = launch_slot};
  for (const LaunchSite& launch : site.launches) {
    const SourceText& source = launch.source;
    const std::string reshaped =
        fmt::format("tuning::reshape({}, {}, dim3({}))", source.spell(launch.grid),
                    source.spell(launch.block), join(extents, ", "));
    tuning.edits.push_back(source.replace(launch.grid, reshaped + ".grid"));
    tuning.edits.push_back(source.replace(launch.block, reshaped + ".block"));
    tuning.edits.push_back(include_support(source, "tuning.h"));
  }
  return tuning;
}

}  // namespace

void add_block_sizes(const Site& site, Tunings& tunings) {
  if (!uses_only_global_positions(site.kernel) || site.reaches(depends_on_thread_grouping)) {
    return;
  }
  if (site.has_launch_bounds()) {
    return;  // A block larger than the author's bounds would fail to launch.
  }
  const bool uses_y = site.reaches([](const Node& node) { return is_global_index(node, "y"); });
  const ShapesToTry& shapes = uses_y ? two_dimensional_shapes : one_dimensional_shapes;
  for (const BlockShape& shape : shapes) {
    if (shape != site.constant_block()) {
      tunings.push_back(reshape_launches(site, shape));
    }
  }
}

}  // namespace assay::port
