#pragma once

#include "record/environment.hpp"
#include "record/result.hpp"

#include <optional>
#include <string>

namespace assay::hardware {

/// The rates that `work` in `time_ns` amounts to, against the peak that binds it.
Rate rate_of(const Work& work, double time_ns, Precision precision, const DeviceInfo& device);

/// Says so if the device cannot do `work` in `time_ns`.
std::optional<std::string> ceiling_violation(const Work& work, double time_ns, Precision precision,
                                             const DeviceInfo& device);

}  // namespace assay::hardware
