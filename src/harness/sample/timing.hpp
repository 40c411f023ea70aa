#pragma once

#include "harness/check/rig.hpp"
#include "harness/sample/clock_watch.hpp"
#include "harness/sample/sampler.hpp"

#include <span>

namespace assay {

/// Warms up and samples the contenders that passed their check, and fills in their rows. If their
/// inputs change, it checks them once more.
void time_contenders(Rig& rig, std::span<Contender> contenders, const Settings& settings,
                     Inputs inputs, ClockWatch& clock);

}  // namespace assay
