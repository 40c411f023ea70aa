#pragma once

#include "bench/check/rig.hpp"
#include "bench/sample/clock_watch.hpp"
#include "bench/sample/sampler.hpp"

#include <span>

namespace assay {

/// Warms up and samples the contenders that passed their check, and fills in their rows. If their
/// inputs change, it checks them once more.
void time_contenders(Rig& rig, std::span<Contender> contenders, const Settings& settings,
                     Inputs inputs, ClockWatch& clock);

}  // namespace assay
