// How far the reference moves when its inputs change a little.
#pragma once

#include "harness/check/rig.hpp"

#include <memory>

namespace assay {

// Both run the reference in a workspace of their own, and leave the rig's bound. They do nothing
// if the device has no room for it.

/// Gives the rig's reference the sensitivities that `allowance` reads, unless it has them.
void measure_conditioning(Rig& rig, Allowance allowance);

/// The reference as it would be if the end of each row of the main inputs were zero; or null.
std::unique_ptr<Reference> reference_without_tails(Rig& rig);

}  // namespace assay
