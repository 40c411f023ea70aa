#include "tools/jobs.hpp"
#include "tools/profile/variants.hpp"
#include "workflows/job/tools.hpp"

namespace assay::tools {
namespace {

Verdict run_any_job(JobRun& run) {
  const auto dispatch = [&](const auto& job) -> Verdict {
    if constexpr (requires { run_job(job, run); }) {
      return run_job(job, run);
    } else {
      throw std::logic_error("a job of the core library was given to the tools");
    }
  };
  return std::visit(dispatch, run.job());
}

}  // namespace
}  // namespace assay::tools

extern "C" const assay::Tools* assay_tools() {
  static constexpr assay::Tools tools{assay::tools::run_any_job, assay::diagnose::explain_variants};
  return &tools;
}
