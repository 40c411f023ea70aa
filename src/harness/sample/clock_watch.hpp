#pragma once

#include "device/timing.hpp"
#include "record/environment.hpp"

#include <optional>

namespace assay {

/// Follows a device's real clock from case to case, and waits for it to come back after a drop.
class ClockWatch {
 public:
  ClockWatch(DeviceTiming& device, const DeviceInfo& info)
      : device_(device), rated_mhz_(info.clock_mhz.value_or(0)), goal_mhz_(rated_mhz_) {}

  std::optional<double> read();

  /// Returns once the device is at full clock. The wait is spent in one-thread
  /// kernels: they draw little power, which ends throttling, yet keep the device out of its idle
  /// clock.
  void recover();

 private:
  DeviceTiming& device_;
  double rated_mhz_;
  double goal_mhz_;  ///< The rated clock, or the best seen if the device will not reach that.
};

}  // namespace assay
