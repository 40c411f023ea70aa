#include "report/terminal.hpp"
#include "workflows/bench/calibrate.hpp"
#include "workflows/bench/jobs.hpp"
#include "workflows/bench/measuring.hpp"

namespace assay {

Verdict run_job(const CalibrateJob& job, JobRun& run) {
  // Hundreds of trials must fit in a minute even where the times never settle.
  constexpr double trial_budget_seconds = 0.15;
  SessionOptions options = session_options(job.execution, job.sampling, run);
  options.selection = calibration_selection();
  options.budget_seconds = job.sampling.budget_seconds.value_or(trial_budget_seconds);
  Session session(options, run.observer());
  CalibrationRecord record;
  describe_session(session, record);
  measure_and_keep(run, {job.out}, record, report::calibration_text,
                   [&](const fs::path&, const std::function<void()>& on_update) {
                     run_calibration(session, job.trials, record, on_update);
                   });
  return Verdict::done;
}

}  // namespace assay
