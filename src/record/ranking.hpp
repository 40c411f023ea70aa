#pragma once

#include "record/hardware.hpp"

namespace assay {

/// Holds each device's ceilings to the median of its model, and puts the slowest device last.
void rank_devices(std::vector<RankedDevice>& devices);

}  // namespace assay
