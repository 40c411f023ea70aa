#pragma once

#include "base/shared_library.hpp"
#include "device/device.hpp"

#include <optional>
#include <string>

namespace assay::cuda {

/// Read-only questions to the driver's management library about one GPU.
class Nvml {
 public:
  /// Throws if the library is absent or does not know the GPU.
  explicit Nvml(const char* pci_bus_id);

  /// The driver's own version, and the PCIe link.
  void add_to(DeviceInfo& info) const;

  /// As nvidia-smi topo -m names it.
  [[nodiscard]] std::string link_to(const Nvml& peer) const;

  [[nodiscard]] Conditions conditions() const;

 private:
  [[nodiscard]] int nvlinks_to(const Nvml& peer) const;

  SharedLibrary library_{"libnvidia-ml.so.1"};
  void* device_ = nullptr;
};

}  // namespace assay::cuda
