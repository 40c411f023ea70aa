#include "harness/worker/protocol.hpp"

#include "base/files.hpp"

#include <sys/mman.h>

namespace assay {

ASSAY_DEFINE_JSON(UserModule, path, source, revision, earlier_path, is_python);
ASSAY_DEFINE_JSON(PythonCode, versions, files);
ASSAY_DEFINE_JSON(Candidate, variant, config, module_path, source);
ASSAY_DEFINE_JSON(Subject, problem, is_built_in, modules, candidates);
ASSAY_DEFINE_JSON(Tunable, row, source, parameters, listed);
ASSAY_DEFINE_JSON(SpaceQuestion, subject, dims, variant, points);
ASSAY_DEFINE_JSON(ProblemChoice, name, module, dims);
ASSAY_DEFINE_JSON(Selection, targets, all_shapes, variants, baseline, problem, needs_both_shapes,
                  needs_sanitizer_shapes);
ASSAY_DEFINE_JSON(Loss, step, row, failure);
ASSAY_DEFINE_JSON(Case, subject, dims, rows, scrutiny, gpu_variants, duties, size_axes,
                  sanitizer_dims, tunables, is_winner_chosen, losses, save_inputs_to);
ASSAY_DEFINE_JSON(SubjectPlan, cases, odd_cases);
ASSAY_DEFINE_JSON(Plan, subjects, nothing_to_run, data_files, python_code);
ASSAY_DEFINE_JSON(Machine, devices, no_gpu_reason, topology);
ASSAY_DEFINE_JSON(Request, selection, run, settings, survey, device, is_for_sanitizer, question);
ASSAY_DEFINE_JSON(Reply, error, verdict, device, no_gpu_reason, machine, plan, rows, allowed);

std::optional<Json> Channel::receive(int milliseconds) {
  // Each side waits for an answer before it sends again, so a line's end is the end of the data.
  while (!pending_.ends_with('\n')) {
    if (is_closed_ || !socket_.wait_readable(milliseconds)) {
      return std::nullopt;
    }
    is_closed_ = socket_.read_some(pending_) <= 0;
  }
  return json_from_text(std::exchange(pending_, {}));
}

std::shared_ptr<Heartbeat> map_heartbeat(int descriptor) {
  void* memory =
      mmap(nullptr, sizeof(Heartbeat), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (memory == MAP_FAILED) {
    throw missing("cannot share memory with the worker: {}", errno_text());
  }
  return {static_cast<Heartbeat*>(memory),
          [](Heartbeat* mapped) { munmap(mapped, sizeof(Heartbeat)); }};
}

}  // namespace assay
