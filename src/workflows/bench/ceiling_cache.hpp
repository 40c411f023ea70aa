// Measured ceilings, kept for each model of device and version of its driver.
#pragma once

#include "record/hardware.hpp"

#include <vector>

namespace assay {

/// None if they have not been measured, or cannot be read.
std::vector<Ceiling> load_ceilings(const DeviceInfo& device);

void store_ceilings(const DeviceInfo& device, const std::vector<Ceiling>& ceilings);

}  // namespace assay
