#pragma once

#include "bench/check/rig.hpp"
#include "bench/sample/clock_watch.hpp"

#include <span>

namespace assay {

/// Warms up and samples the contenders that passed their check, and fills in their rows.
void time_contenders(Rig& rig, std::span<Contender> contenders, const Settings& settings,
                     ClockWatch& clock);

}  // namespace assay
