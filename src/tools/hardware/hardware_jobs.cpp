#include "hardware/audit.hpp"
#include "hardware/names.hpp"
#include "hardware/survey.hpp"
#include "harness/worker/worker.hpp"
#include "report/terminal.hpp"
#include "tools/jobs.hpp"

namespace assay::tools {
namespace {

DeviceRecord survey(const DeviceJob& job, const Observer& observer) {
  const hardware::Catalogue catalogue = hardware::load_catalogue();
  if (job.from) {
    const hardware::Part* model =
        job.model ? hardware::find_parts(catalogue, *job.model, true).front() : nullptr;
    DeviceRecord record = hardware::survey_listing(catalogue, *job.from, model);
    if (job.topology && !record.topology) {
      throw bad_input("{} has no topology; save nvidia-smi topo -m or rocm-smi --showtopo",
                      job.from->string());
    }
    return record;
  }
  if (job.model) {
    if (job.topology) {
      throw bad_input("a model has no topology; add --from with a saved one");
    }
    return hardware::survey_model(catalogue, *job.model);
  }

  const Machine machine = survey_machine(observer, job.topology);
  if (machine.no_gpu_reason && job.topology) {
    throw missing("there is no topology to measure: {}", *machine.no_gpu_reason);
  }
  DeviceRecord record = hardware::survey_devices(catalogue, machine.devices, machine.topology);
  if (machine.no_gpu_reason) {
    record.notices.push_back(
        fmt::format("no GPU was found: {}. --model and --from need none", *machine.no_gpu_reason));
  }
  return record;
}

}  // namespace

Verdict run_job(const DeviceJob& job, JobRun& run) {
  if (job.from) {
    run.hash_inputs({*job.from});
  }
  const DeviceRecord record = survey(job, run.observer());
  std::ranges::for_each(record.notices, run.observer().message);
  run.deliver(job.out, record, report::device_text);
  return Verdict::done;
}

Verdict run_job(const SpecJob& job, JobRun& run) {
  run.deliver(job.out, hardware::audit_claims(hardware::load_catalogue(), job.claims),
              report::spec_text);
  return Verdict::done;
}

}  // namespace assay::tools
