#pragma once

#include "harness/check/rig.hpp"
#include "harness/sample/clock_watch.hpp"
#include "harness/sample/sampler.hpp"

#include <span>

namespace assay {

/// Warms up and samples the variants that passed their check, and fills in their rows. If their
/// inputs change, it checks them once more.
void time_variants(Rig& rig, std::span<ActiveVariant> variants, const Settings& settings,
                   Inputs inputs, ClockWatch& clock, bool confirms_winner = true);

}  // namespace assay
