#pragma once

#include "tools/port/plan.hpp"
#include "tools/port/port.hpp"

namespace assay::port {

constexpr std::string_view times_are_nvidias =
    "the times are an NVIDIA GPU's; for AMD, the changes that were kept are only suggestions";

/// With a GPU: fills optimized/, and times it against the baselines. With none: lists what might be
/// tried.
void optimise_port(const PortOptions& options, const Plan& plan, Verifier& verifier,
                   const Observer& observer, PortRecord& record);

}  // namespace assay::port
