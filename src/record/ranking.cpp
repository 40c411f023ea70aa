#include "record/ranking.hpp"

#include <map>

namespace assay {
namespace {

constexpr double least_percent = 95;

// A link to the host also varies with the socket that the process runs on, and in a virtual machine
// it is often far from its peak.
constexpr double least_link_percent = 80;

bool is_of_the_device(const Ceiling& ceiling) {
  return ceiling.name.starts_with("dram-") || ceiling.name == "shared-memory" ||
         ceiling.unit == "TFLOP/s";
}

/// In rising order, by the names of the model and of the ceiling.
using PeerValues = std::map<std::pair<std::string, std::string>, std::vector<double>>;

void hold_to_peers(RankedDevice& device, PeerValues& values) {
  device.percent_of_peers.reset();
  device.slow.clear();
  for (const Ceiling& ceiling : device.ceilings) {
    const std::vector<double>& peers = values[{device.name, ceiling.name}];
    const bool is_link = ceiling.name.ends_with("-pinned");
    if (peers.empty() || (!is_link && !is_of_the_device(ceiling))) {
      continue;
    }
    // The upper median, so that one slow device of two does not lower its own mark.
    const double percent = 100 * ceiling.value.value_or(0) / peers[peers.size() / 2];
    if (percent < (is_link ? least_link_percent : least_percent) ||
        (!is_link && ceiling.health == Health::low)) {
      device.slow.push_back(ceiling.name);
    }
    if (!is_link) {
      device.percent_of_peers = std::min(percent, device.percent_of_peers.value_or(percent));
    }
  }
}

}  // namespace

void rank_devices(std::vector<RankedDevice>& devices) {
  PeerValues values;
  for (const RankedDevice& device : devices) {
    for (const Ceiling& ceiling : device.ceilings) {
      if (ceiling.value > 0.0) {
        values[{device.name, ceiling.name}].push_back(ceiling.value.value());
      }
    }
  }
  for (auto& [key, peers] : values) {
    std::ranges::sort(peers);
  }
  for (RankedDevice& device : devices) {
    hold_to_peers(device, values);
  }
  std::ranges::stable_sort(devices, std::greater(), [](const RankedDevice& device) {
    return std::pair(device.slow.empty(), device.percent_of_peers);
  });
}

}  // namespace assay
