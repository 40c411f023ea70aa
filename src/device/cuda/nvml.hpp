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

  [[nodiscard]] std::optional<std::string> driver_version() const;
  [[nodiscard]] Conditions conditions() const;

 private:
  SharedLibrary library_{"libnvidia-ml.so.1"};
  void* device_ = nullptr;
};

}  // namespace assay::cuda
