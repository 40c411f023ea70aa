// Assay as a library. Link to assay::library; docs/library.md is the guide.
#pragma once

#include <assay/api/context.hpp>
#include <assay/api/job.hpp>
#include <assay/api/outcome.hpp>

namespace assay {

/// Runs a job to its end on the calling thread. Every failure comes back as a verdict and a
/// message, not as an exception. It sets no signal handler, and several threads may each run a job.
Outcome run(const Job& job, const Context& context = {});

/// The job that a record holds, so that it can be run again. Nothing if the text is not a record of
/// this release's, or is from a release that stored no job.
std::optional<Job> job_of(const std::string& record);

}  // namespace assay
