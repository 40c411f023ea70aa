// The library's entry: a job goes to its workflow, and whatever that throws becomes a verdict.
#include <assay/api/run.hpp>
#include <cerrno>

#include "base/interrupt.hpp"
#include "base/job_scope.hpp"
#include "record/job.hpp"
#include "record/stored.hpp"
#include "workflows/bench/jobs.hpp"
#include "workflows/in_process.hpp"
#include "workflows/job/tools.hpp"
#include "workflows/job/validate.hpp"

namespace assay {
namespace {

Context with_defaults(Context context) {
  const auto ignore = [](const std::string&) {};
  if (!context.observer.message) {
    context.observer.message = ignore;
  }
  if (!context.observer.progress) {
    context.observer.progress = ignore;
  }
  if (context.command.empty()) {
    context.command = {program_invocation_name};
  }
  return context;
}

Verdict run_workflow(JobRun& run) {
  const auto dispatch = [&](const auto& job) {
    if constexpr (requires { run_job(job, run); }) {
      return run_job(job, run);
    } else {
      return load_tools().run(run);
    }
  };
  return std::visit(dispatch, run.job());
}

Outcome outcome_of(const Job& job, const Context& context, Server* server) {
  JobState state{with_defaults(context)};
  const JobScope scope(state);
  Outcome outcome;
  JobRun running(job, state.context, outcome, server);
  try {
    throw_if_interrupted();
    validate_job(job);
    outcome.verdict = run_workflow(running);
  } catch (const std::exception& exception) {
    const Error error = error_from(exception);
    outcome.verdict = error.verdict();
    running.remark(error.what());
  }
  return outcome;
}

}  // namespace

Outcome run(const Job& job, const Context& context) { return outcome_of(job, context, nullptr); }

Outcome run_in_process(const Job& job, const Context& context, Server& server) {
  return outcome_of(job, context, &server);
}

std::optional<Job> job_of(const std::string& record) try {
  return job_in(parse_json(record, "the record"), "the record");
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace assay
