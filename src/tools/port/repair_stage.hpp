#pragma once

#include "tools/port/plan.hpp"
#include "tools/port/port.hpp"

namespace assay::port {

/// From the straight translation, which lies in baseline/, makes and checks the baseline, and then
/// the port. `plan` learns which programs follow the size of the wave.
void repair_and_verify(const PortOptions& options, const Files& original, const Files& translated,
                       Plan& plan, Verifier& verifier, const Observer& observer,
                       PortRecord& record);

}  // namespace assay::port
