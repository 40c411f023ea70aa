// Not every toolkit ships nvml.h, so the few calls used here are typed in place.
#include "device/cuda/nvml.hpp"

#include <array>
#include <utility>

namespace assay::cuda {
namespace {

constexpr int success = 0;
constexpr int insufficient_size = 7;

constexpr std::array<std::pair<unsigned long long, const char*>, 6> throttle_reasons{{
    {0x02, "an application clock setting"},
    {0x04, "the power cap"},
    {0x08, "a hardware slowdown"},
    {0x20, "the temperature limit"},
    {0x40, "a thermal slowdown"},
    {0x80, "the power brake"},
}};

}  // namespace

Nvml::Nvml(const char* pci_bus_id) {
  const auto find = library_.function<int(const char*, void**)>("nvmlDeviceGetHandleByPciBusId_v2");
  if (library_.function<int()>("nvmlInit_v2")() != success ||
      find(pci_bus_id, &device_) != success) {
    throw missing("NVML does not know the GPU");
  }
}

std::optional<std::string> Nvml::driver_version() const {
  std::array<char, 96> text{};
  const auto get = library_.function<int(char*, unsigned)>("nvmlSystemGetDriverVersion");
  return get(text.data(), text.size()) == success ? std::optional<std::string>(text.data())
                                                  : std::nullopt;
}

Conditions Nvml::conditions() const {
  Conditions conditions;
  // With no room for the list, the call gives its length. One process on it is ours.
  unsigned processes = 0;
  const auto list =
      library_.function<int(void*, unsigned*, void*)>("nvmlDeviceGetComputeRunningProcesses_v3");
  if (list(device_, &processes, nullptr) == insufficient_size && processes > 1) {
    conditions.other_processes = processes - 1;
  }

  unsigned long long active = 0;
  const auto get_reasons = library_.function<int(void*, unsigned long long*)>(
      "nvmlDeviceGetCurrentClocksThrottleReasons");
  if (get_reasons(device_, &active) == success) {
    for (const auto& [bit, name] : throttle_reasons) {
      if ((active & bit) != 0) {
        conditions.throttle_reasons += conditions.throttle_reasons.empty() ? "" : " and ";
        conditions.throttle_reasons += name;
      }
    }
  }
  return conditions;
}

}  // namespace assay::cuda
