// A kernel as the tunings see it: its text, and every launch of it.
#pragma once

#include "port/hazards/lanes.hpp"
#include "port/optimise/tunings.hpp"

namespace assay::port {

struct LaunchSite {
  const Node& launch;
  const SourceText& source;
  TokenRange grid;
  TokenRange block;
};

struct Site {
  const Code& code;
  const Kernel& kernel;
  const SourceText& source;

  /// Empty unless every use of the kernel is a launch that can be edited.
  std::vector<LaunchSite> launches;

  [[nodiscard]] const Node& body() const { return kernel.root().children.back(); }

  /// The one that all launches have, if it is a constant.
  [[nodiscard]] std::optional<std::array<std::int64_t, 3>> block() const;

  [[nodiscard]] std::string text_of(const Node& node) const {
    return source.text().substr(node.begin, node.end - node.begin);
  }
};

/// `blockIdx.x * blockDim.x + threadIdx.x`, in any order.
bool is_global_index(const Node& node, std::string_view axis);

using Tunings = std::vector<Tuning>;

void add_launch_tunings(const Site& site, Tunings& tunings);
void add_body_tunings(const Site& site, Tunings& tunings);

}  // namespace assay::port
