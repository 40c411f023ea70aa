// What to change, in words that fit what the counters show the kernel to do already.
#pragma once

#include "analysis/diagnose/signals.hpp"

namespace assay::diagnose {

std::string advice_for(Bottleneck cause, const Signals& signals);

/// Nobody can change the inside of a library's kernel.
std::string advice_for_library(Bottleneck cause, const Signals& signals);

}  // namespace assay::diagnose
