// The jobs that run kernels in a worker.
#pragma once

#include "workflows/job/job_run.hpp"

namespace assay {

Verdict run_job(const BenchJob& job, JobRun& run);
Verdict run_job(const CeilingsJob& job, JobRun& run);
Verdict run_job(const CalibrateJob& job, JobRun& run);

}  // namespace assay
