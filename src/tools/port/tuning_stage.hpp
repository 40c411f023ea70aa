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

/// Writes NAME.diff, from the folder `before` to the folder `name`. Both lie in `out`.
void write_diff(const fs::path& out, const std::string& before, const std::string& name);

}  // namespace assay::port
