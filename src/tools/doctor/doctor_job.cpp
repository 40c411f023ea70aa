#include "report/terminal.hpp"
#include "tools/doctor/doctor.hpp"
#include "tools/jobs.hpp"

namespace assay::tools {

Verdict run_job(const DoctorJob& job, JobRun& run) {
  run.deliver(job.out, doctor::examine_machine(), report::checkup_text);
  return Verdict::done;
}

}  // namespace assay::tools
