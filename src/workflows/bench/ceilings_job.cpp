// A CeilingsJob: on one device, on several in turn, or on each node of a cluster.
#include "record/claim.hpp"
#include "report/terminal.hpp"
#include "workflows/bench/ceilings.hpp"
#include "workflows/bench/jobs.hpp"
#include "workflows/bench/measuring.hpp"
#include "workflows/job/provenance.hpp"
#include "workflows/shards/resume.hpp"

namespace assay {
namespace {

constexpr double ceiling_budget_seconds = 0.25;

SessionOptions session_options(const CeilingsJob& job, const JobRun& run) {
  SessionOptions options = session_options(job.execution, job.sampling, run);
  options.budget_seconds = job.sampling.budget_seconds.value_or(ceiling_budget_seconds);
  return options;
}

void measure_nodes(const CeilingsJob& job, JobRun& run, CeilingsRecord& record) {
  shards::Spread spread = job.resume ? shards::resumed_spread(job, job.out.value(), job.slurm)
                                     : new_spread(run, job.slurm);
  run.record_as(spread.assay_job, spread.working_folder);
  run_and_merge(run, {job.out, job.resume}, spread, record, report::ceilings_text);
  keep_ceilings(record);
}

/// One after another, since GPUs share power and links to the host.
void measure_devices(const CeilingsJob& job, const std::vector<std::string>& devices, JobRun& run,
                     CeilingsRecord& record) {
  const auto measure = [&](const fs::path&, const std::function<void()>& on_update) {
    std::vector<CeilingsRecord> parts;
    for (const std::string& device : devices) {
      SessionOptions options = session_options(job, run);
      options.device = device;
      Session session(options, run.observer());
      describe_session(session, parts.emplace_back());
      run_ceilings(session, parts.back(), [] {});
      shards::merge(parts, record);
      record.complete = parts.size() == devices.size();
      on_update();
    }
  };
  measure_and_keep(run, {job.out}, record, report::ceilings_text, measure);
  keep_ceilings(record);
}

void measure_one_device(const CeilingsJob& job, JobRun& run, CeilingsRecord& record) {
  Session session(session_options(job, run), run.observer());
  describe_session(session, record);
  measure_and_keep(run, {job.out}, record, report::ceilings_text,
                   [&](const fs::path&, const std::function<void()>& on_update) {
                     run_ceilings(session, record, on_update);
                   });
}

}  // namespace

Verdict run_job(const CeilingsJob& job, JobRun& run) {
  CeilingsRecord record{.environment = describe_machine(std::nullopt, run.command())};
  if (job.slurm || job.resume) {
    measure_nodes(job, run, record);
  } else if (const auto devices = several_devices(job.execution, run.observer());
             !devices.empty()) {
    measure_devices(job, devices, run, record);
  } else {
    measure_one_device(job, run, record);
  }
  if (tally_of(record.results).failed > 0) {
    return Verdict::check_failed;
  }
  return record.complete ? Verdict::done : Verdict::missing;
}

}  // namespace assay
