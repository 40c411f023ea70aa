#pragma once

#include "analysis/diagnose/signals.hpp"

namespace assay::diagnose {

/// The verdict and its evidence. It leaves the kernel's name, the worth end to end and the commands
/// to the caller.
Diagnosis diagnose(const Signals& signals);

/// Whether a fault is there, whether or not it is what limits the kernel.
bool shows(Bottleneck cause, const Signals& signals);

}  // namespace assay::diagnose
