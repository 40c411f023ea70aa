#pragma once

#include "base/shared_library.hpp"
#include "device/cpu/cpu_device.hpp"

namespace assay {

/// Checks GPU variants in the lane model, in the host's memory. It gives no time.
class LaneDevice final : public CpuDevice {
 public:
  explicit LaneDevice(int wave_size);

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  Allocation allocate(std::size_t bytes) override;
  void confine(Region allocation, Region usable, const char* name) override;
  Timing time(Timer timer, const Launch& launch) override;

 private:
  using Allow = void(const void* start, std::size_t bytes, const char* name);
  using Forbid = void(const void* start, std::size_t bytes);

  DeviceInfo info_;
  SharedLibrary runtime_;
  Allow* allow_ = runtime_.function<Allow>("assay_lanes_allow");
  Forbid* forbid_ = runtime_.function<Forbid>("assay_lanes_forbid");
};

}  // namespace assay
