// How much a bench job asks of its rows.
#pragma once

#include "workflows/bench/session.hpp"
#include "workflows/job/job_run.hpp"

namespace assay {

/// Measures as a published result needs it, whatever else was asked for.
void raise_to_publish(SessionOptions& session);

/// Of a finished or a merged record. Throws if the sanitizer was asked for and could not be used.
Verdict verdict_on(const BenchRecord& record, const BenchJob& job, JobRun& run);

}  // namespace assay
