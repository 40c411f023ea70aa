#include "base/text.hpp"
#include "report/terminal.hpp"

#include <fmt/core.h>

#include <span>

namespace assay::report {

std::string missing_text(const std::vector<MissingShard>& missing) {
  constexpr std::size_t most = 20;
  std::string text = missing.empty() ? "" : "\n";
  for (const MissingShard& shard : std::span(missing).first(std::min(missing.size(), most))) {
    text += printable(fmt::format("Missing: shard {}{}: {}", shard.shard,
                                  shard.node ? " on " + *shard.node : "", shard.reason)) +
            "\n";
  }
  return missing.size() > most ? text + fmt::format("Missing: {} more, which the record lists\n",
                                                    missing.size() - most)
                               : text;
}

std::string place_text(const std::optional<std::string>& node, const std::string& device) {
  return node ? *node + " " + device : device;
}

bool is_spread(const Environment& environment) {
  return environment.devices.size() > 1 ||
         (!environment.devices.empty() && environment.devices.front().node);
}

}  // namespace assay::report
