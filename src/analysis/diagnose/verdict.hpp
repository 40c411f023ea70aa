// A kernel's verdict, with the figures that bear it out and those that it lacks.
#pragma once

#include "analysis/diagnose/signals.hpp"

namespace assay::diagnose {

/// The verdict and its evidence. It leaves the kernel's name, the worth end to end and the commands
/// to the caller.
Diagnosis diagnose(const Signals& signals);

}  // namespace assay::diagnose
