#pragma once

#include "device/device.hpp"

#include <optional>

namespace assay {

/// Follows a device's real clock from case to case, and waits for it to come back after a drop.
class ClockWatch {
 public:
  explicit ClockWatch(Device& device)
      : device_(device), goal_mhz_(device.info().clock_mhz.value_or(0)) {}

  std::optional<double> read();

  /// Returns once the device is at full clock. The wait is spent in one-thread
  /// kernels: they draw little power, which ends throttling, yet keep the device out of its idle
  /// clock.
  void recover();

 private:
  Device& device_;
  double goal_mhz_;  ///< The rated clock, or the best seen if the device will not reach that.
};

}  // namespace assay
