#include "evidence/redact/formats.hpp"
#include "tools/jobs.hpp"

namespace assay::tools {
namespace {

std::string redacted_copy(const fs::path& given) {
  const TemporaryFolder scratch;
  fs::path file = given;
  if (std::error_code ignored;
      !fs::is_regular_file(given, ignored)) {  // A pipe can be read only once.
    file = scratch.path() / "input";
    write_file_atomically(file, read_file(given));
  }
  try {
    evidence::Redactor redactor;
    std::ignore = evidence::redacted_file(file, redactor);
    return evidence::redacted_file(file, redactor);
  } catch (const Error& error) {
    throw Error(error.verdict(), fmt::format("cannot redact {}: {}", given.string(), error.what()));
  }
}

}  // namespace

Verdict run_job(const RedactJob& job, JobRun& run) {
  refuse_to_overwrite(job.input, job.file);
  run.deliver_file(job.file, redacted_copy(job.input));
  return Verdict::done;
}

}  // namespace assay::tools
