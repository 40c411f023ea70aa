#pragma once

#include "device/cuda/nvml.hpp"
#include "record/environment.hpp"

namespace assay::cuda {

/// Throws, with the cause and the fix, if there is no driver or no GPU.
int count_devices();

/// Nothing if the library is absent or does not know the GPU.
std::optional<Nvml> open_nvml(int ordinal);

DeviceInfo describe_device(int ordinal);

}  // namespace assay::cuda
