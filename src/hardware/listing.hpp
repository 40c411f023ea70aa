// Saved output of the vendors' tools, recognised by its contents.
#pragma once

#include "record/hardware.hpp"

#include <optional>
#include <string>
#include <vector>

namespace assay::hardware {

/// From rocminfo or deviceQuery.
std::vector<DeviceInfo> parse_device_listing(const std::string& text);

/// From nvidia-smi topo -m or rocm-smi --showtopo. Throws if the matrix is incomplete.
std::optional<Topology> parse_topology_listing(const std::string& text);

}  // namespace assay::hardware
