#pragma once

#include "analysis/trace/trace.hpp"
#include "record/explanation.hpp"

namespace assay::diagnose {

/// A timeline that is coarse enough to keep in a record: the longest kernels, the others, the
/// copies and the host's calls. The events must be in order of their start.
std::vector<TimelineTrack> tracks_of(const trace::Trace& timeline);

}  // namespace assay::diagnose
