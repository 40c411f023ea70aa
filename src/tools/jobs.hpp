// The jobs of the library that is loaded on demand.
#pragma once

#include "workflows/job/job_run.hpp"

namespace assay::tools {

Verdict run_job(const AmdahlJob& job, JobRun& run);
Verdict run_job(const BundleJob& job, JobRun& run);
Verdict run_job(const CompareJob& job, JobRun& run);
Verdict run_job(const DeviceJob& job, JobRun& run);
Verdict run_job(const DoctorJob& job, JobRun& run);
Verdict run_job(const ExplainJob& job, JobRun& run);
Verdict run_job(const PortJob& job, JobRun& run);
Verdict run_job(const ProfileJob& job, JobRun& run);
Verdict run_job(const RedactJob& job, JobRun& run);
Verdict run_job(const ReportJob& job, JobRun& run);
Verdict run_job(const SpecJob& job, JobRun& run);
Verdict run_job(const TuneJob& job, JobRun& run);
Verdict run_job(const VerifyJob& job, JobRun& run);
Verdict run_job(const VersusJob& job, JobRun& run);

}  // namespace assay::tools
