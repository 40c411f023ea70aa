#pragma once

#include "analysis/trace/recording.hpp"

namespace assay::diagnose {

/// Drops each kernel's first `count` launches, and all that came before the first one that is left.
void skip_warm_up(trace::Recording& recording, std::size_t count);

}  // namespace assay::diagnose
