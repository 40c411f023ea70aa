#pragma once

#include "record/hardware.hpp"
#include "workflows/bench/session.hpp"

#include <functional>

namespace assay {

/// Measures each ceiling as the best checked variant of a problem made for it, and keeps them.
void run_ceilings(Session& session, CeilingsRecord& record, const std::function<void()>& on_update);

/// For later rooflines, unless another process was using a device. Of several devices of one model,
/// the best ranked one counts.
void keep_ceilings(const CeilingsRecord& record);

}  // namespace assay
