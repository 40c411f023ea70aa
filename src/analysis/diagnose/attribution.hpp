// Whose GPU work it was.
#pragma once

#include "analysis/trace/trace.hpp"
#include "record/explanation.hpp"

#include <vector>

namespace assay::diagnose {

struct Attribution {
  std::vector<TimelinePhase> ranges;     ///< In order of first appearance. Nested ones overlap.
  std::vector<TimelinePhase> operators;  ///< Those that launched work themselves, the most first.
  std::vector<std::string> notices;
};

/// Work belongs to the ranges that were open when its host call was made, not when it ran. A
/// thread's work also belongs to the main thread's ranges while it has none open itself, or while
/// the main thread only waits for it, as in PyTorch's backward pass.
Attribution attribute(const trace::Trace& timeline);

}  // namespace assay::diagnose
