#pragma once

#include "record/environment.hpp"

namespace assay::cuda {

/// Throws, with the cause and the fix, if there is no driver or no GPU.
int count_devices();

DeviceInfo describe_device(int ordinal);

}  // namespace assay::cuda
