#include "base/job_scope.hpp"

#include <utility>

namespace assay {
namespace {

thread_local JobState* job_of_thread = nullptr;

}  // namespace

JobState& current_job() {
  static auto* const outside = new JobState;  // Never freed: threads may use it during exit.
  return job_of_thread != nullptr ? *job_of_thread : *outside;
}

JobScope::JobScope(JobState& job) : outer_(std::exchange(job_of_thread, &job)) {}

JobScope::~JobScope() { job_of_thread = outer_; }

}  // namespace assay
