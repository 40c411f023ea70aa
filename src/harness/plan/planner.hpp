#pragma once

#include "device/open.hpp"
#include "harness/plan/plan.hpp"

namespace assay {

/// Resolves names, shapes and filters. All bad input is refused here, before anything runs.
Plan make_plan(const Selection& selection, Library& library, const OpenedDevice& opened);

}  // namespace assay
