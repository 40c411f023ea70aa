// The jobs that run kernels in a worker.
#pragma once

#include "workflows/job/job_run.hpp"

namespace assay {

class Server;

Verdict run_job(const BenchJob& job, JobRun& run);

/// For a Python caller's own callables, which cannot go to a worker.
Verdict run_in_process(const BenchJob& job, JobRun& run, Server& server);

Verdict run_job(const CeilingsJob& job, JobRun& run);
Verdict run_job(const CalibrateJob& job, JobRun& run);

}  // namespace assay
