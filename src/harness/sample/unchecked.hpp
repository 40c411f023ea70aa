// Times a launch that Assay cannot check, because it has neither the inputs nor a reference.
#pragma once

#include "device/device.hpp"
#include "harness/sample/clock_watch.hpp"

#include <vector>

namespace assay {

struct UncheckedLaunch {
  Launch prepare;  ///< Untimed, before each launch.
  Launch launch;
  double warmup_seconds = 0;
  double sampling_seconds = 0;
};

/// Samples it with the timer, the cold cache and the clock of a checked variant. Throws NoWorkSeen
/// if it puts nothing on a GPU.
std::vector<double> sample_unchecked(Device& device, ClockWatch& clock,
                                     const UncheckedLaunch& work);

}  // namespace assay
