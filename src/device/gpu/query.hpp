// What each runtime is asked in its own way.
#pragma once

#include "record/environment.hpp"

namespace assay::gpu {

/// Throws, with the cause and the fix, if there is no driver or no GPU.
int count_devices();

DeviceInfo describe_device(int ordinal);

/// How long a tick of the device's steady counter is, if the runtime says.
std::optional<double> counter_tick_ns(int ordinal);

}  // namespace assay::gpu
