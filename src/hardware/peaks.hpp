// A device's limits, derived from what it reports. Never a guess: unknown means unavailable.
#pragma once

#include "record/environment.hpp"

#include <optional>
#include <string>

namespace assay::hardware {

struct Peak {
  std::optional<double> per_second;  ///< Bytes or floating-point operations.
  std::string derivation;            ///< The arithmetic, or why there is no value.
};

Peak memory_peak(const DeviceInfo& device);

/// The dense rate of the engine that serves `precision`, at the device's highest clock.
Peak compute_peak(const DeviceInfo& device, Precision precision);

/// The fastest that any engine could go at `precision`: no right kernel exceeds it.
std::optional<double> compute_ceiling(const DeviceInfo& device, Precision precision);

}  // namespace assay::hardware
