#pragma once

#include "device/device.hpp"
#include "harness/check/heartbeat.hpp"
#include "record/hardware.hpp"

#include <span>

namespace assay {

/// Finds how the devices are linked, and times checked copies of `bytes` between every pair: one
/// way, both ways, and all pairs at once. Throws if a copy arrives changed.
Topology measure_topology(std::span<Device* const> devices, std::size_t bytes,
                          Heartbeat& heartbeat);

}  // namespace assay
