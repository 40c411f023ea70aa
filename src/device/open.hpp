#pragma once

#include "device/device.hpp"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace assay {

struct OpenedDevice {
  std::unique_ptr<Device> device;
  std::optional<std::string> no_gpu_reason;  ///< Set when the CPU stands in for a GPU.
};

/// `name` is as --device spells it, or lanes:WAVE for the lane model. With none, the first GPU, or
/// the CPU if there is no GPU.
OpenedDevice open_device(const std::optional<std::string>& name);

/// Every GPU, without opening any. Throws, with the reason, if there is none.
std::vector<DeviceInfo> list_gpus();

}  // namespace assay
