// bench --explain.
#pragma once

#include "bench/session.hpp"
#include "record/record.hpp"

namespace assay::diagnose {

/// Gives each timed row a diagnosis, from counters collected in launches of their own. The
/// profiler's output is kept in `folder`. What stands in the way becomes a notice.
void explain_variants(const Session& session, const fs::path& folder, const Observer& observer,
                      BenchRecord& record);

}  // namespace assay::diagnose
