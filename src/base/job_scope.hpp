// The job that this thread works for. Nearly any step may need the installation or have to stop, so
// the context is kept here instead of being passed through every call.
#pragma once

#include <assay/api/context.hpp>
#include <atomic>

namespace assay {

struct JobState {
  Context context;
  std::atomic<int> interrupt_holds = 0;
  std::atomic<bool> is_stop_taken = false;  ///< A step has dealt with the context's stop request.
};

/// Outside any scope, this is the state of a job with the default context.
JobState& current_job();

/// Makes `job` this thread's while it lives. Scopes may nest.
class JobScope {
 public:
  explicit JobScope(JobState& job);
  JobScope(const JobScope&) = delete;
  JobScope& operator=(const JobScope&) = delete;
  ~JobScope();

 private:
  JobState* outer_;
};

}  // namespace assay
