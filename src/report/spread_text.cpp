#include "base/text.hpp"
#include "report/terminal.hpp"

#include <fmt/core.h>

namespace assay::report {

std::string missing_text(const std::vector<MissingShard>& missing) {
  std::string text = missing.empty() ? "" : "\n";
  for (const MissingShard& shard : missing) {
    text += printable(fmt::format("Missing: shard {}{}: {}", shard.shard,
                                  shard.node ? " on " + *shard.node : "", shard.reason)) +
            "\n";
  }
  return text;
}

std::string place_text(const std::optional<std::string>& node, const std::string& device) {
  return node ? *node + " " + device : device;
}

bool is_spread(const Environment& environment) {
  return environment.devices.size() > 1 ||
         (!environment.devices.empty() && environment.devices.front().node);
}

}  // namespace assay::report
