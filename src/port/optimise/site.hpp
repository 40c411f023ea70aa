// A kernel as the tuning rules see it: its syntax tree, its text, and every launch of it.
#pragma once

#include "port/hazards/lanes.hpp"
#include "port/source/text.hpp"

namespace assay::port {

/// Threads along x, y and z.
using BlockShape = std::array<std::int64_t, 3>;

/// `kernel<<<grid, block>>>(arguments)`
struct LaunchSite {
  const Node& node;
  const SourceText& source;
  TokenRange grid;
  TokenRange block;

  [[nodiscard]] const Node& configuration() const { return node[0]; }
  [[nodiscard]] const Node& grid_expression() const { return configuration()[0]; }
  [[nodiscard]] const Node& argument(std::size_t position) const { return node[position + 1]; }
};

struct Site {
  const Code& code;
  const Kernel& kernel;
  const SourceText& source;

  /// Empty unless every use of the kernel is a launch that can be edited.
  std::vector<LaunchSite> launches;

  [[nodiscard]] const Node& body() const { return kernel.root().children.back(); }

  /// The shape of the blocks, if it is the same constant at every launch.
  [[nodiscard]] std::optional<BlockShape> constant_block() const;

  /// Whether `test` holds for a node of the kernel, or of a function that it may call.
  [[nodiscard]] bool reaches(const NodeTest& test) const { return !kernel.find(test).empty(); }

  [[nodiscard]] bool has_launch_bounds() const;
};

/// `files` are those of the kernel's program.
Site tuning_site_of(const Code& code, const Kernel& kernel, const std::set<std::string>& files,
                    const Sources& sources);

/// threadIdx, blockIdx, blockDim or gridDim.
bool is_grid_builtin(const Node& node);

/// `blockIdx.x * blockDim.x + threadIdx.x` for the axis "x", in any order and with any casts.
bool is_global_index(const Node& node, std::string_view axis);

/// `statement` for `{ statement }`. Any other node comes back as it is.
const Node& without_braces(const Node& node);

}  // namespace assay::port
