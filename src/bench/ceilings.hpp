#pragma once

#include "bench/session.hpp"
#include "record/hardware.hpp"

#include <functional>

namespace assay {

/// Measures each ceiling as the best checked variant of a problem made for it. A complete run on a
/// device that no other process was using is kept for later rooflines.
void run_ceilings(Session& session, CeilingsRecord& record, const std::function<void()>& on_update);

}  // namespace assay
