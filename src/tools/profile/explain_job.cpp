// The jobs that read what a profiler has already captured.
#include "analysis/diagnose/amdahl.hpp"
#include "analysis/trace/perfetto.hpp"
#include "base/collect.hpp"
#include "profilers/vendor_export.hpp"
#include "report/terminal.hpp"
#include "tools/jobs.hpp"
#include "tools/profile/queries.hpp"

namespace assay::tools {

Verdict run_job(const ExplainJob& job, JobRun& run) {
  // Files are hashed while they are read. Of a folder, only those that are recognised count.
  for (const fs::path& path : job.paths) {
    if (std::error_code ignored; !fs::is_directory(path, ignored)) {
      run.hash_inputs({path});
    }
  }
  trace::Recording recording = trace::load_recording(job.paths, trace::export_vendor_report);
  run.hash_inputs(collect<fs::path>(recording.files, &TraceFile::path));
  if (job.perfetto) {
    trace::export_for_perfetto(recording, *job.perfetto);
  }
  Explanation record{.command = shell_text(run.command())};
  diagnose::explain(std::move(recording), explain_options(job.query, run), record);
  tell_notices(record.notices, run.observer());
  run.deliver(job.out, record, [&](const Explanation& explanation) {
    return report::explanation_text(explanation, job.query.top);
  });
  return Verdict::done;
}

Verdict run_job(const AmdahlJob& job, JobRun& run) {
  const auto speedups = collect<diagnose::ChosenSpeedup>(job.speedups, diagnose::parse_speedup);
  run.hash_inputs({job.path});
  const AmdahlRecord record = diagnose::apply_amdahl(
      diagnose::load_program(job.path, job.skip, trace::export_vendor_report), speedups,
      job.target);
  tell_notices(record.notices, run.observer());
  run.deliver(job.out, record,
              [&](const AmdahlRecord& amdahl) { return report::amdahl_text(amdahl, job.top); });
  return Verdict::done;
}

}  // namespace assay::tools
